package io.alluvium.internal.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.alluvium.internal.compaction.policy.Goal;
import io.alluvium.internal.compaction.policy.Plan;
import io.alluvium.internal.compaction.policy.Policy;
import io.alluvium.internal.compaction.policy.Round;
import io.alluvium.internal.compaction.policy.Rule;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.policy.Target;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import io.alluvium.internal.table.Actions;
import io.alluvium.internal.table.Notes;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.rowgroups.FileSlice;
import io.alluvium.internal.table.testing.Arbitrary;
import io.alluvium.internal.table.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A step that the project does not have is one class, and one more entry in the list of rules. */
class RuleTest {
    @TempDir
    Path folder;

    /** Deletes the files whose rows are more than a day old. */
    private record Expiry(Policy policy) implements Rule {
        static final Step.Kind EXPIRE = new Step.Kind("expire", 5);

        @Override
        public Plan plan(Round round) {
            return Plan.of(round.rowgroups().stream()
                    .filter(rowgroup ->
                            rowgroup.lastArrival().plus(Duration.ofDays(1)).isBefore(policy.now()))
                    .map(rowgroup -> new Step(EXPIRE, List.of(new Drop(rowgroup.slices())), "older than a day"))
                    .toList());
        }
    }

    private record Drop(List<FileSlice> slices) implements Target.Chore {
        @Override
        public void run(Table table, BooleanSupplier cancelled) {
            List<DataFile> files = Lists.transform(slices, FileSlice::file);
            new Arbitrary(attempt -> {
                        if (!files.stream().allMatch(attempt.snapshot()::isLive)) {
                            throw table.conflict("a file has changed");
                        }
                        return Actions.of(List.of(), files, Notes.of("EXPIRE"));
                    })
                    .commit(table);
        }
    }

    private final Request request = new Request(
            Goal.REORGANIZE,
            PartitionFilter.ALL,
            Stream.<Rule.Factory>concat(Stream.of(Expiry::new), Policy.RULES.stream())
                    .toList());

    @Test
    void aNewRuleIsPreviewedRunAndKeepsItsFilesFromLaterRules() throws InterruptedException {
        Fixture fixture = new Fixture(folder, "rowgroup.bulk-min-rows=1");
        fixture.append(5);
        Table later = fixture.later("2d");
        Tables.append(later, Tables.ids(5, 7));
        Tables.append(later, Tables.ids(7, 9));

        assertThat(request.preview(later.snapshot()).steps())
                .extracting(step -> step + ": " + step.reason())
                .containsExactly(
                        "expire (1 file, 5 rows): older than a day",
                        "merge (2 files, 4 rows): 2 small rowgroups fit into one");
        assertThat(new Compactor(later).run(request, Limits.NONE)).isEqualTo(new Summary(2, 4, List.of(), true));
        assertThat(Tables.readIds(later)).containsExactly(5L, 6L, 7L, 8L);
    }

    @Test
    void aChoreThatAnotherWriterOvertakesIsPlannedAgain() throws InterruptedException {
        Fixture fixture = new Fixture(folder, "rowgroup.bulk-min-rows=1", "delta.enableDeletionVectors=true");
        fixture.append(5);
        fixture.storage.before(Call.CREATE_IF_ABSENT, ".json", 1, () -> fixture.delete(id -> id == 0));

        assertThat(new Compactor(fixture.later("2d")).run(request, Limits.NONE))
                .as("the second attempt alone")
                .isEqualTo(new Summary(1, 0, List.of(), true));
        assertThat(fixture.table.snapshot().files()).isEmpty();
    }
}
