package io.alluvium.internal.it.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --start latest --until-latest}, run again and again as from cron. */
class FirstStartIT {
    @TempDir
    Path folder;

    @Test
    void aMessageBetweenTwoRunsArrivesThoughTheFirstCouldCreateNoTable() {
        String early = Kafka.topic(1);
        String late = Kafka.topic(1);
        Path table = folder.resolve("t");
        Runnable cron = () ->
                Json.catchUp(early + "," + late, table, "--start", "latest").succeeded();
        Kafka.send(early, "{\"id\":-1}");
        Kafka.send(late, "{\"id\":-2}");

        cron.run();
        Kafka.send(early, "{\"id\":1}");
        cron.run();
        Kafka.send(late, "{\"id\":2}");
        cron.run();

        assertThat(Tables.sorted(table, "id")).containsExactly(1, 2);
    }

    @Test
    void aTopicThatAppearsBetweenTwoRunsIsReadFromItsFirstMessage() {
        Kafka.createTopic("cron.old", 1);
        Kafka.send("cron.old", "{\"id\":-1}");
        Runnable cron = () -> Cli.run(
                        "ingest",
                        "--brokers",
                        Kafka.brokers(),
                        "--topic-pattern",
                        "cron\\..*",
                        "--table",
                        folder + "/lake/{topic}",
                        "--start",
                        "latest",
                        "--until-latest")
                .succeeded();

        cron.run();
        Kafka.createTopic("cron.new", 1);
        Kafka.send("cron.new", "{\"id\":1}");
        Kafka.send("cron.old", "{\"id\":2}");
        cron.run();

        assertThat(Tables.sorted(folder.resolve("lake/cron.new"), "id")).containsExactly(1);
        assertThat(Tables.sorted(folder.resolve("lake/cron.old"), "id")).containsExactly(2);
    }

    @Test
    void aDryRunIsNoFirstStart() {
        Json.catchUp(Kafka.topic(1), folder.resolve("t"), "--start", "latest", "--dry-run")
                .succeeded();

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void theFirstFormatOfTheFileIsReadAndALaterOrDamagedOneIsRefused() throws IOException {
        Kafka.createTopic("remembered", 1);
        Kafka.send("remembered", "{\"id\":0}", "{\"id\":1}");
        Path file = folder.resolve(".alluvium-start-804723833106d268.json");

        Files.writeString(file, "{\"format\":2}");
        Json.catchUp("remembered", folder, "--start", "latest").failed(1, "newer Alluvium");
        Files.writeString(file, "{\"form");
        Json.catchUp("remembered", folder, "--start", "latest").failed(1, file.toString(), "damaged");
        Files.writeString(file, """
                {"format":1,"topics":{"remembered":{"identity":"null/AAAAAAAAAAAAAAAAAAAAAA","offsets":{"0":1}}}}""");
        Json.catchUp("remembered", folder, "--start", "latest").succeeded();

        assertThat(Tables.sorted(folder, "id")).containsExactly(1);
    }
}
