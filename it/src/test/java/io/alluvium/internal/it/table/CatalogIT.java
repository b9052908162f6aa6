package io.alluvium.internal.it.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Spark;
import io.alluvium.internal.it.harness.Tables;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogIT {
    @Test
    void aRegisteredTableFollowsNewRowsAndColumnsAndOutlivesItsEntry(@TempDir Path table) {
        String topic = Kafka.topic(1);
        List<Object> ingest =
                List.of("ingest", "--brokers", Kafka.brokers(), "--topic", topic, "--table", table, "--until-latest");
        Kafka.send(topic, "{\"id\":1}");
        Cli.run(ingest).succeeded();

        Spark.sql("CREATE TABLE registered USING delta LOCATION '" + table + "'");
        assertThat(Spark.column("SELECT id FROM registered")).containsExactly(1L);

        Kafka.send(topic, "{\"id\":2,\"city\":\"Oslo\"}");
        Cli.run(ingest).succeeded();
        assertThat(Spark.column("SELECT city FROM registered ORDER BY id")).containsExactly(null, "Oslo");

        Spark.sql("DROP TABLE registered");
        assertThat(Tables.sorted(table, "id")).containsExactly(1, 2);
    }
}
