package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeadLetterPlacesIT {
    private static final String GOOD = "{\"n\":1}";
    private static final String BAD = "{\"n\":-1}";
    private static final String CHECK = "--set=delta.constraints.positive=n > 0";

    @TempDir
    Path folder;

    @Test
    void eachTopicOfOneTableHasItsOwnLettersThoughItComesLate() {
        Path table = folder.resolve("t");
        String first = Kafka.topic(1) + "-a";
        String late = first.replace("-a", "-b");
        Kafka.createTopic(first, 1);
        Kafka.send(first, GOOD, BAD);
        List<Object> ingest =
                List.of("ingest", "--brokers", Kafka.brokers(), "--topic-pattern", first.replace("-a", "-[ab]"), CHECK);

        try (Running job = Cli.start(
                ingest, "--table", table, "--dead-letters", folder.resolve("x/{topic}"), "--commit-interval=200ms")) {
            job.until("the first letter", () -> letters("x/" + first) == 1);
            Kafka.createTopic(late, 1);
            Kafka.send(late, BAD, GOOD);
            job.until("the late topic's letter", () -> letters("x/" + late) == 1);
        }
        Kafka.send(first, BAD);
        Kafka.send(late, BAD);
        Cli.run(ingest, "--table", table, "--until-latest").succeeded();

        assertThat(Tables.column(folder.resolve("x/" + first), "topic")).containsExactly(first, first);
        assertThat(Tables.column(folder.resolve("x/" + late), "topic")).containsExactly(late, late);
        Cli.run("config", table, "delta.constraints.positive=").succeeded();
        assertThat(Cli.run("replay", table).succeeded().out()).contains("Replayed 4 dead letters");
        assertThat(Tables.sorted(table, "n")).containsExactly(-1, -1, -1, -1, 1, 1);
    }

    @Test
    void aTableThatIsMovedWithoutItsLettersSaysWhereTheyWere() throws IOException {
        String topic = Kafka.topic(1);
        Kafka.send(topic, GOOD, BAD);
        Json.catchUp(topic, folder.resolve("old"), CHECK).succeeded();
        Path table = Files.move(folder.resolve("old"), folder.resolve("new"));
        String where = "they were at " + folder.resolve("old_dead_letters");

        assertThat(Cli.run("replay", table).failed(1, "are missing", where).out())
                .doesNotContain("no dead letters");
        assertThat(Json.catchUp(topic, table).succeeded().err()).contains(where);

        Files.move(folder.resolve("old_dead_letters"), folder.resolve("new_dead_letters"));
        assertThat(Cli.run("replay", table).succeeded().out()).contains("kept: 1 dead letter");
    }

    private int letters(String place) {
        return Tables.rows(folder.resolve(place)).size();
    }
}
