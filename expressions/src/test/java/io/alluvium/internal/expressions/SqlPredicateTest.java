package io.alluvium.internal.expressions;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class SqlPredicateTest {
    @Test
    void renamingTouchesOnlyTheNamesOfTopLevelColumns() {
        SqlPredicate predicate =
                SqlPredicate.parse("note <> '\uD83D\uDE00 abs' AND abs(abs) > home.abs /* abs */ AND `abs` < 9");

        assertThat(predicate.renamed(Map.of("abs", "`a b`", "home", "at")))
                .isEqualTo("note <> '\uD83D\uDE00 abs' AND abs(`a b`) > at.abs /* abs */ AND `a b` < 9");
    }
}
