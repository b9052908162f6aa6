package io.alluvium.internal.sink.library;

import static io.alluvium.flink.testing.Ids.TYPE;
import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.flink.AlluviumSink;
import io.alluvium.flink.testing.Ids;
import io.alluvium.flink.testing.Tap;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SinkTopologyTest {
    private final StreamExecutionEnvironment flink = new StreamExecutionEnvironment(Configuration.fromMap(Map.of(
            "parallelism.default", "3",
            "execution.checkpointing.interval", "1 s",
            "execution.checkpointing.unaligned.enabled", "true")));

    @TempDir
    Path folder;

    @Test
    void anUnboundedStreamHasARewriterForEachWriterAndItsOutcomesReturnInTheCommittersSlot() {
        sink("a").parallelism(2).attachTo(Ids.rows(Tap.in(flink)));
        StreamGraph graph = flink.getStreamGraph();

        assertThat(node(graph, "compaction-rewriter:a").getParallelism()).isEqualTo(2);
        assertThat(node(graph, "compaction-outcomes:a").getCoLocationGroup())
                .isNotNull()
                .isEqualTo(node(graph, "alluvium-sink-commit:a").getCoLocationGroup());
    }

    @Test
    void noBarrierOvertakesWhatTheSinksOperatorsSendEachOther() {
        sink("a").attachTo(Ids.rows(Tap.in(flink)));
        StreamGraph graph = flink.getStreamGraph();

        assertThat(List.of("alluvium-sink-commit:a", "compaction-rewriter:a", "compaction-outcomes:a"))
                .noneMatch(uid -> node(graph, uid).getInEdges().get(0).supportsUnalignedCheckpoints());
        assertThat(graph.getJobGraph().getNumberOfVertices()).isEqualTo(4);
    }

    /** Savepoints name these, so none may ever change. */
    @Test
    void aBoundedStreamOrOneWithoutCompactionHasJustTheOperatorsOfTheFirstRelease() {
        sink("a").attachTo(Ids.rows(flink.fromSequence(0, 9)));
        sink("b").inlineCompaction(false).attachTo(Ids.rows(Tap.in(flink)));

        assertThat(flink.getStreamGraph().getStreamNodes().stream()
                        .map(StreamNode::getTransformationUID)
                        .filter(uid -> uid != null && uid.contains(":")))
                .containsExactlyInAnyOrder(
                        "alluvium-sink-write:a",
                        "alluvium-sink-commit:a",
                        "alluvium-sink-end:a",
                        "alluvium-sink-write:b",
                        "alluvium-sink-commit:b",
                        "alluvium-sink-end:b");
    }

    private AlluviumSink<RowData> sink(String uid) {
        return AlluviumSink.forRowData(folder.resolve(uid).toString(), TYPE).uid(uid);
    }

    private static StreamNode node(StreamGraph graph, String uid) {
        return graph.getStreamNodes().stream()
                .filter(node -> uid.equals(node.getTransformationUID()))
                .findFirst()
                .orElseThrow();
    }
}
