package io.alluvium.internal.jobs.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.jobs.flink.JobRunner.FlinkJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class ClusterFlinkTest {
    private static final String RESTARTS = "restart-strategy.type";
    private static final String INTERVAL = "execution.checkpointing.interval";

    private final List<String> notices = new ArrayList<>();

    private Map<String, String> laidOver(Map<String, String> cluster, Map<String, String> own) {
        FlinkJob job = new FlinkJob("job", Configuration.fromMap(own), environment -> {}, notices);
        return ClusterFlink.configuration(job, Configuration.fromMap(cluster), notice -> notices.add(notice.toString()))
                .toMap();
    }

    @Test
    void aJobWithoutCheckpointsRestartsUnlessTheClusterSaysHow() {
        assertThat(laidOver(Map.of(), Map.of())).containsEntry(RESTARTS, "exponential-delay");
        assertThat(laidOver(Map.of(RESTARTS, "fixed-delay"), Map.of())).isEmpty();
        assertThat(laidOver(Map.of("restart-strategy", "failure-rate"), Map.of()))
                .isEmpty();
        assertThat(notices).isEmpty();
    }

    @Test
    void aClusterThatNeverRestartsIsObeyedWithANotice() {
        assertThat(laidOver(Map.of(RESTARTS, "None"), Map.of())).isEmpty();
        assertThat(notices).singleElement().asString().contains("allows no restart");
    }

    @Test
    void theUserHearsWhereTheClustersPaceDiffersFromTheCommitInterval() {
        laidOver(Map.of(INTERVAL, "10 s"), Map.of(INTERVAL, "10 s"));
        assertThat(notices).isEmpty();

        assertThat(laidOver(
                        Map.of(INTERVAL, "5 min", "execution.checkpointing.min-pause", "1 min"),
                        Map.of(INTERVAL, "10 s")))
                .isEqualTo(Map.of(INTERVAL, "10 s"));
        assertThat(notices)
                .satisfiesExactly(
                        notice -> assertThat(notice).contains("--commit-interval of 10s, not at the cluster's 5min"),
                        notice -> assertThat(notice).contains("holds commits 1min apart"));
    }
}
