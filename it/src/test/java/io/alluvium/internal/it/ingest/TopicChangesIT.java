package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Kafka does to a topic behind a pipeline's back. */
class TopicChangesIT {
    @TempDir
    Path folder;

    @Test
    void aRecreatedTopicStopsTheJobUntilItsOffsetsAreReset() throws Exception {
        Flow flow = Flow.in(folder, 2);
        flow.produce(0, 100);
        flow.catchUp().succeeded();
        flow.recreateTopic(1);
        flow.produce(100, 250);

        flow.catchUp().failed(1, "recreated", "alluvium reset-offsets " + flow.table(), "--to earliest");
        flow.reset("--to", "earliest").succeeded();
        flow.catchUp().succeeded();

        flow.assertOnceEach(250);
    }

    @Test
    void aTopicThatIsRecreatedUnderARunningJobGivesItNoRows() throws Exception {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 100);
        try (Running job = flow.follow()) {
            flow.awaitRows(job, 100);
            flow.recreateTopic(1);
            flow.produce(100, 250);
            job.finish().failed(1, "Topic " + flow.topic());
        }
        flow.assertOnceEach(100);
    }

    @Test
    void aGapStopsTheJobAndSkippingItIsRecorded() throws Exception {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 50);
        flow.catchUp().succeeded();
        flow.produce(50, 100);
        Kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(flow.topic(), 0), RecordsToDelete.beforeOffset(80)))
                .all()
                .get();

        flow.catchUp().failed(1, "partition 0", "offset 50", "starts at 80", "gap of 30", "--to 0=80");
        long version = Tables.version(flow.table());
        assertThat(flow.reset("--to", "0=80", "--dry-run").succeeded().out()).contains("would skip 30 messages");
        assertThat(Tables.version(flow.table())).isEqualTo(version);
        flow.reset("--to", "0=79").failed(2, "from 80 to 100");
        flow.reset("--to", "0=80").succeeded();
        flow.catchUp().succeeded();

        assertThat(flow.ids())
                .isEqualTo(LongStream.range(0, 100)
                        .filter(id -> id < 50 || id >= 80)
                        .toArray());
        assertThat(flow.table().resolve(String.format("_delta_log/%020d.json", version + 1)))
                .content()
                .contains("RESET OFFSETS", "\"numSkippedMessages\":\"30\"");
    }

    @Test
    void aResetFencesTheRunningJobAndSaysWhatRepeats() {
        Flow flow = Flow.in(folder, 1);
        flow.produce(0, 10);
        try (Running job = flow.follow()) {
            flow.awaitRows(job, 10);
            assertThat(flow.reset("--to", "0=7", "--json").column("repeated")).containsExactly("3");
            job.finish().failed(1, "fenced", "reset-offsets");
        }
        flow.catchUp().succeeded();
        assertThat(flow.ids()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 7, 8, 8, 9, 9);
    }

    @Test
    void emptyingTheTableMakesItsOtherPipelinesStartAfreshToo() {
        Flow flow = Flow.in(folder, 1);
        Flow other = Flow.in(folder, 1);
        flow.produce(0, 10);
        other.produce(10, 20);
        flow.catchUp().succeeded();
        other.catchUp("--name", "other").succeeded();

        flow.reset("--to", "0=0", "--empty-table").failed(2, "all must move");
        flow.reset("--to", "earliest", "--empty-table").succeeded();
        flow.assertOnceEach(0);
        flow.catchUp().succeeded();
        other.catchUp("--name", "other").succeeded();

        flow.assertOnceEach(20);
    }

    @Test
    void abortedMessagesAndMarkersAreNeitherRowsNorLagNorAGap() {
        Flow flow = Flow.in(folder, 1);
        try (KafkaProducer<byte[], byte[]> producer = Kafka.producer(Map.of("transactional.id", flow.topic()))) {
            producer.initTransactions();
            send(producer, flow, 0, 5).commitTransaction();
            send(producer, flow, 100, 103).abortTransaction();
            send(producer, flow, 5, 7).commitTransaction();
            // The next transaction cannot begin before the last one's marker is written, and stays open.
            send(producer, flow, 200, 201);

            flow.catchUp().succeeded();

            flow.assertOnceEach(7);
            Outcome offsets = Cli.run("offsets", flow.table(), "--brokers", Kafka.brokers(), "--json");
            assertThat(offsets.column("next_offset")).containsExactly("13");
            assertThat(offsets.column("lag")).containsExactly("0");
            producer.abortTransaction();
        }
    }

    @Test
    void aNewPartitionIsReadFromItsFirstMessageEvenWithStartLatest() throws Exception {
        Flow flow = Flow.in(folder, 1);
        flow.produce(900, 910);
        try (Running job = flow.follow("--start", "latest")) {
            job.untilPrinted("Created");
            flow.produce(0, 10);
            flow.awaitRows(job, 10);
            Kafka.admin()
                    .createPartitions(Map.of(flow.topic(), NewPartitions.increaseTo(2)))
                    .all()
                    .get();
            Kafka.send(LongStream.range(10, 20)
                    .mapToObj(id -> new ProducerRecord<>(flow.topic(), 1, null, Flow.message(id))));
            flow.awaitRows(job, 20);
            job.stop().succeeded();
        }
        flow.assertOnceEach(20);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The flush waits for them, and the commit reports a failure.
    private static KafkaProducer<byte[], byte[]> send(
            KafkaProducer<byte[], byte[]> producer, Flow flow, long from, long to) {
        producer.beginTransaction();
        for (long id = from; id < to; id++) {
            producer.send(new ProducerRecord<>(flow.topic(), Flow.message(id)));
        }
        producer.flush();
        return producer;
    }
}
