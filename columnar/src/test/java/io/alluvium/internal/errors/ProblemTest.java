package io.alluvium.internal.errors;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;

class ProblemTest {
    private static final Wording ONLY_EVOLUTION = (option, value) ->
            option == Option.EVOLUTION ? Optional.of("'evolution' = '" + value + "'") : Optional.empty();
    private static final Problem NEW_FIELD = Problem.of("Field %s is new.", "city")
            .remedy("Give %s.", Option.EVOLUTION.with("on"))
            .remedy("Or leave it out with %s.", Option.COLUMNS);

    @Test
    void theCommandLineSpellsOptionsAsFlags() {
        assertThat(new UsageException(NEW_FIELD))
                .hasMessage("Field city is new. Give --evolution on. Or leave it out with --columns.");
    }

    @Test
    void aFrontEndLeavesOutTheRemediesThatItsUsersCannotFollow() {
        assertThat(NEW_FIELD.worded(ONLY_EVOLUTION)).isEqualTo("Field city is new. Give 'evolution' = 'on'.");
        assertThat(Problem.of("No.")
                        .remedy("Try %s.", Phrase.of("%s", Option.SCHEMA))
                        .worded(ONLY_EVOLUTION))
                .isEqualTo("No.");
    }

    @Test
    void aCauseIsNeverLeftOut() {
        assertThat(Problem.of("%s has no fields.", Option.SCHEMA).worded(ONLY_EVOLUTION))
                .isEqualTo("schema has no fields.");
    }

    @Test
    void aPlaceKeepsTheRemediesAndWhetherItPasses() {
        Problem placed = NEW_FIELD.passing().at("Record %,d: ", 1200);

        assertThat(placed.passes()).isTrue();
        assertThat(NEW_FIELD.passes()).isFalse();
        assertThat(placed.worded(ONLY_EVOLUTION))
                .isEqualTo("Record 1,200: Field city is new. Give 'evolution' = 'on'.");
    }

    @Test
    @SuppressWarnings("OrphanedFormatString")
    void usersTextStaysText() {
        assertThat(Problem.of("100% of --columns %s").worded(ONLY_EVOLUTION)).isEqualTo("100% of --columns %s");
        assertThat(Problem.of("Field %s.", "%d").at("%s: ", "%n")).hasToString("%n: Field %d.");
    }

    @Test
    void aCommandCanBePastedWhateverTheFrontEnd() {
        Problem problem = Problem.of("Lost.").remedy("Run: %s", Command.of("restore", "my table", Option.VERSION, 3));

        assertThat(problem.worded(ONLY_EVOLUTION)).isEqualTo("Lost. Run: alluvium restore 'my table' --version 3");
    }

    @Test
    void anExceptionTravelsWithItsWordingAndWithoutItsArguments() {
        List<Object> mutable = new ArrayList<>(List.of(Optional.empty()));
        AlluviumException thrown = new AlluviumException(NEW_FIELD.at("%s: ", mutable));
        thrown.wordFor(ONLY_EVOLUTION);
        mutable.clear();

        assertThat(SerializationUtils.roundtrip(thrown))
                .hasMessage("[Optional.empty]: Field city is new. Give 'evolution' = 'on'.");
    }
}
