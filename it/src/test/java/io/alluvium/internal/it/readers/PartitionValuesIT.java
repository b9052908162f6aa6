package io.alluvium.internal.it.readers;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import io.alluvium.internal.it.harness.AvroMessages;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionValuesIT {
    private static final Schema SCHEMA = new Schema.Parser().parse("""
            {"type": "record", "name": "Row", "fields": [
              {"name": "id", "type": "int"}, {"name": "s", "type": ["null", "string"]},
              {"name": "ts", "type": {"type": "long", "logicalType": "timestamp-micros"}}]}""");
    private static final List<String> TEXTS =
            asList("x/y", null, "", "__HIVE_DEFAULT_PARTITION__", "a b+%20=:é😀", "..");

    /** It is the next day in Tokyo. */
    private static final Instant LATE = Instant.parse("2024-02-29T23:30:00.000900Z");

    @Test
    void otherReadersReturnTheValuesThatWereSentWhateverTheZone(@TempDir Path folder) throws IOException {
        String topic = Kafka.topic(1);
        long micros = Instant.EPOCH.until(LATE, ChronoUnit.MICROS);
        Kafka.send(
                topic,
                0,
                TEXTS.size(),
                id -> AvroMessages.bare(AvroMessages.record(SCHEMA, (int) id, TEXTS.get((int) id), micros)));
        Path table = folder.resolve("table");
        Child.startWith(
                        List.of(),
                        Map.of("TZ", "Asia/Tokyo"),
                        List.of("ingest", "--brokers", Kafka.brokers(), "--topic", topic, "--table", table),
                        List.of("--schema", Files.writeString(folder.resolve("row.avsc"), SCHEMA.toString())),
                        List.of("--partition-by", "s,ts,day(ts)", "--until-latest"))
                .finish()
                .succeeded();

        // Delta has one spelling for an empty partition value and for null.
        List<List<Object>> expected = IntStream.range(0, TEXTS.size())
                .mapToObj(id ->
                        Arrays.<Object>asList(id, Strings.emptyToNull(TEXTS.get(id)), LATE, LocalDate.of(2024, 2, 29)))
                .toList();
        assertThat(Tables.rows(table))
                .map(row -> asList(row.values().toArray()))
                .containsExactlyInAnyOrderElementsOf(expected);
        Spark.sql("SET TIME ZONE 'America/Los_Angeles'");
        try {
            assertThat(Spark.sql("SELECT * FROM " + Spark.table(table))).containsExactlyInAnyOrderElementsOf(expected);
        } finally {
            Spark.sql("SET TIME ZONE 'UTC'");
        }
    }
}
