package io.alluvium.internal.table.commit;

import static io.alluvium.internal.storage.testing.FaultyStorage.Call.CREATE_IF_ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.Sets;
import io.alluvium.internal.deltalog.CommitOutcomeUnknownException;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.testing.FaultyStorage;
import io.alluvium.internal.table.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What each operation leaves in storage, with deletion vectors and with copy-on-write, however its commit ends. */
@ParameterizedClass
@MethodSource("samples")
class FileOwnershipTest {
    private final Scene.Sample sample;
    private final boolean deletionVectors;
    private Scene scene;
    private Set<String> given;

    FileOwnershipTest(Scene.Sample sample, boolean deletionVectors) {
        this.sample = sample;
        this.deletionVectors = deletionVectors;
    }

    static Stream<Arguments> samples() {
        Stream<Scene.Sample> deleting = Stream.of(
                Scene.Sample.UPSERT,
                Scene.Sample.SINK,
                Scene.Sample.REPLACE,
                Scene.Sample.DELETE,
                Scene.Sample.REWRITE);
        return Stream.concat(
                Stream.of(Scene.Sample.values()).map(sample -> Arguments.of(sample, true)),
                deleting.map(sample -> Arguments.of(sample, false)));
    }

    @BeforeEach
    void prepare(@TempDir Path folder) {
        scene = new Scene(folder, sample, deletionVectors);
        given = Sets.difference(scene.stored(), scene.named());
    }

    @Test
    void aCommitThatLostARaceLeavesJustWhatTheLogNames() {
        scene.loseRaceTo(rival -> Tables.delete(rival, "id = 1"));

        assertThat(scene.commit().committed()).isTrue();

        assertThat(scene.stored()).isEqualTo(scene.named());
    }

    @Test
    void aRefusedCommitLeavesNothingOfAnyAttempt() {
        AtomicInteger claims = new AtomicInteger();
        scene.faults.before(CREATE_IF_ABSENT, ".json", 2, () -> {
            if (claims.incrementAndGet() == 2) {
                throw new AlluviumException("the disk is full");
            }
            Tables.delete(scene.rival, "id = 1");
        });

        assertThatThrownBy(scene::commit).hasMessage("the disk is full");

        assertFailedCleanly();
    }

    @Test
    void anErrorOfTheCallerLeavesNothingEvenWithAnInterruptPending() {
        assertThatThrownBy(() -> scene.operation.commit(scene.table, attempt -> {
                    Thread.currentThread().interrupt();
                    throw new OutOfMemoryError("Java heap space");
                }))
                .isInstanceOf(OutOfMemoryError.class);

        assertThat(Thread.interrupted()).isTrue();
        assertFailedCleanly();
    }

    @Test
    void aFileThatFailsAsItIsClosedGoesWithAllBeforeIt() {
        Set<String> struck = new HashSet<>();
        scene.faults.intercept((call, table, path, real) -> {
            real.run();
            // The feed is written last, and copies and vectors before it.
            if (call == FaultyStorage.Call.CLOSE && (path.contains("_change_data") || sample == Scene.Sample.PURGE)) {
                struck.add(path);
                throw new IOException("injected storage fault");
            }
        });

        Throwable failure = catchThrowable(scene::commit);

        assertThat(failure == null).isEqualTo(struck.isEmpty());
        assertThat(scene.stored()).isEqualTo(failure == null ? scene.named() : afterFailure());
    }

    @Test
    void aWithdrawnOperationMakesNoVersionAndLeavesNothing() {
        assertThat(scene.operation.commit(scene.table, Attempt::withdraw).committed())
                .isFalse();

        assertFailedCleanly();
    }

    @Test
    void anAbandonedOperationLeavesNothing() {
        scene.operation.abandon(scene.table);

        assertFailedCleanly();
    }

    @Test
    void afterAnUnknownOutcomeNothingIsDeleted() {
        scene.faults.after(CREATE_IF_ABSENT, ".json", 1, () -> {
            scene.faults.fail(FaultyStorage.Call.STAT, "", 100);
            throw new IOException("timeout");
        });

        assertThatThrownBy(scene::commit)
                .isInstanceOfSatisfying(
                        CommitOutcomeUnknownException.class,
                        e -> assertThat(e.problem().passes()).isTrue());

        assertThat(scene.rival.snapshot().transactions()).containsKey("test");
        assertThat(scene.stored()).isEqualTo(Sets.union(scene.named(), given));
    }

    @Test
    void aFileThatResistsDeletionDoesNotFailTheCommit() {
        scene.faults.before(FaultyStorage.Call.DELETE, "", 100, () -> {
            throw new OutOfMemoryError("Java heap space");
        });

        assertThat(scene.commit().committed()).isTrue();

        assertThat(scene.stored()).isEqualTo(Sets.union(scene.named(), given));
    }

    private void assertFailedCleanly() {
        assertThat(scene.rival.snapshot().transactions()).doesNotContainKey("test");
        assertThat(scene.stored()).isEqualTo(afterFailure());
    }

    private Set<String> afterFailure() {
        return sample == Scene.Sample.SINK ? Sets.union(scene.named(), given) : scene.named();
    }
}
