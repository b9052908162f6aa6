package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Kafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerIT {
    @TempDir
    Path folder;

    @Test
    void topicsSurviveASignalAndARestartAndNoLogReachesTheConsole() throws Exception {
        try (Child broker = Child.start("broker", "--port", 0, "--dir", folder);
                Admin admin = connect(broker)) {
            admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1)))
                    .all()
                    .get();
            Cli.run("broker", "--port", 0, "--dir", folder).failed(1, "Another broker is using");

            assertThat(broker.stop().succeeded().err()).hasLineCount(2);
            assertThat(broker.log()).contains("org.apache.kafka");
        }
        try (Running broker = Cli.start("broker", "--port", 0, "--dir", folder);
                Admin admin = connect(broker)) {
            assertThat(admin.listTopics().names().get()).containsExactly("kept");
        }
    }

    @Test
    void aPortInUseIsRefused() {
        String port = Kafka.brokers().substring(Kafka.brokers().indexOf(':') + 1);
        Cli.run("broker", "--port", port).failed(1, "port " + port, "--port");
    }

    @Test
    void aFolderOfOtherFilesIsLeftAlone() throws IOException {
        Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
        Cli.run("broker", "--port", 0, "--dir", folder).failed(1, "not a broker's");
        assertThat(folder.toFile().listFiles()).containsExactly(notes.toFile());
    }

    private static Admin connect(Running broker) {
        broker.untilPrinted("ready");
        return Admin.create(Map.of("bootstrap.servers", broker.out().strip(), "enable.metrics.push", false));
    }
}
