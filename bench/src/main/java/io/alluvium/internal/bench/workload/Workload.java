package io.alluvium.internal.bench.workload;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.apache.avro.Schema;

/** A repeatable stream of messages, one row each. */
public interface Workload {
    /** Rows go to a partition in runs of this many, much as a producer's sticky partitioner sends them. */
    int RUN = 1024;

    /** So few rows cost only start-up, and yet every partition of a topic gets some. */
    int START_UP_ROWS = 4 * RUN;

    /** Takes the messages. Those of one group go to one partition. */
    interface Sink {
        void send(int group, byte[] value);

        /** A sink that is no topic has no use for the key. */
        default void send(int group, byte[] key, byte[] value) {
            send(group, value);
        }
    }

    String name();

    /** As {@code --format} spells it. */
    default String format() {
        return "avro";
    }

    /** The column that the table is partitioned by, or "". */
    default String partitionColumn() {
        return "";
    }

    Schema schema() throws IOException;

    /** Writes the file that tells the contenders the schema. */
    default Path schemaFile(Path folder) throws IOException {
        return Files.writeString(folder.resolve(name() + ".avsc"), schema().toString());
    }

    /** A column of longs, by whose sum a table is checked against its topic. */
    String checksumColumn();

    /** Sends so many messages, and returns the sum of their checksum column. */
    long generate(int rows, Sink sink) throws IOException;

    static Schema readSchema(String resource) throws IOException {
        return new Schema.Parser().parse(Resources.toString(Resources.getResource(resource), StandardCharsets.UTF_8));
    }

    /** Half of the draws fall into the lowest eighth of the range. */
    static int skewed(SplittableRandom random, int bound) {
        double uniform = random.nextDouble();
        return (int) (uniform * uniform * uniform * bound);
    }
}
