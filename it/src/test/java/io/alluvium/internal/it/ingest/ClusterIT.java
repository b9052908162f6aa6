package io.alluvium.internal.it.ingest;

import io.alluvium.internal.it.harness.FlinkCluster;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterIT {
    private final FlinkCluster cluster = FlinkCluster.shared();

    @TempDir
    Path folder;

    @Test
    void anAttachedRunEndsWithEveryRow() {
        Flow flow = Flow.in(folder, 3);
        flow.produce(0, 100);

        cluster.flink("run", "-p", 3, FlinkCluster.jobJar(), List.of(flow.ingest("--until-latest")))
                .succeeded();

        flow.assertOnceEach(100);
    }
}
