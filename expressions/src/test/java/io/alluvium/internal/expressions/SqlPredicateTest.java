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

    @Test
    void renamingFindsAColumnThatTheGrammarTakesForAFunctionAndThoseOfEveryBranch() {
        SqlPredicate predicate = SqlPredicate.parse("CASE a WHEN b THEN user ELSE a END IN (b, 1)");

        assertThat(predicate.renamed(Map.of("user", "owner", "a", "longer", "b", "c")))
                .isEqualTo("CASE longer WHEN c THEN owner ELSE longer END IN (c, 1)");
    }

    @Test
    void theColumnsOfALongChainAreFoundInAnyLetterCase() {
        SqlPredicate chain = SqlPredicate.parse("first" + " OR other".repeat(5_000));

        assertThat(chain.columns()).containsExactly("first", "other");
        assertThat(chain.columns().contains("FIRST")).isTrue();
    }
}
