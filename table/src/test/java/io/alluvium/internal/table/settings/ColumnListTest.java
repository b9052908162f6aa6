package io.alluvium.internal.table.settings;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnListTest {
    @Test
    void backticksHoldANameTogetherAndAnyOtherIsPartOfIt() {
        assertThat(ColumnList.parse(" id, `a,b` ,,`x y`.`p,q`, it`s,o`k, `tick``s`, first name"))
                .containsExactly("id", "a,b", "x y.p,q", "it`s", "o`k", "tick`s", "first name");
    }

    @Test
    void onlyAnOddNameIsQuoted() {
        assertThat(ColumnList.format(List.of("address.city", "first name", "a,b", "--json")))
                .isEqualTo("address.city,first name,`a,b`,`--json`");
    }

    @Test
    void anyNamesComeBackFromTheirList() {
        String alphabet = "a.,``() \t\n-\u2003";
        Random random = new Random(1);
        for (int round = 0; round < 5000; round++) {
            List<String> names = Stream.generate(() -> random.ints(1 + random.nextInt(5), 0, alphabet.length())
                            .mapToObj(index -> alphabet.substring(index, index + 1))
                            .collect(joining()))
                    .limit(1 + random.nextInt(3))
                    .toList();

            assertThat(ColumnList.parse(ColumnList.format(names))).isEqualTo(names);
        }
    }
}
