package io.alluvium.internal.it.ingest;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Outcome;
import io.alluvium.internal.it.harness.Kafka;
import java.util.stream.Stream;

/** Ingests a topic with no schema, which makes it JSON. */
final class Json {
    private Json() {}

    static Object[] ingest(String topic, Object table, Object... more) {
        return Stream.concat(
                        Stream.of("ingest", "--brokers", Kafka.brokers(), "--topic", topic, "--table", table),
                        Stream.of(more))
                .toArray();
    }

    static Outcome catchUp(String topic, Object table, Object... more) {
        return Cli.run(ingest(
                topic,
                table,
                Stream.concat(Stream.of("--until-latest"), Stream.of(more)).toArray()));
    }
}
