package io.alluvium.internal.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Programs;
import io.alluvium.internal.it.harness.Tables;
import io.alluvium.internal.jobs.AlluviumJob;
import io.alluvium.internal.jobs.flink.FlinkOptions;
import io.alluvium.internal.jobs.pipeline.IngestOptions;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** What can be checked of the files in {@code docker} without an engine. */
class DockerFilesIT {
    private static final Path DOCKER = Path.of("../docker");

    @TempDir
    Path folder;

    @Test
    void theStackPublishesOnLoopbackAloneAndMountsFilesThatExist() {
        JsonNode services = services();

        assertThat(services.findValues("ports").stream().flatMap(JsonNode::valueStream))
                .hasSize(5)
                .allMatch(port -> port.path("host_ip").asText().equals("127.0.0.1"));
        assertThat(services.findValues("volumes").stream()
                        .flatMap(JsonNode::valueStream)
                        .filter(volume -> volume.path("type").asText().equals("bind")))
                .isNotEmpty()
                .allSatisfy(volume ->
                        assertThat(Path.of(volume.path("source").asText())).exists());
    }

    @Test
    void theStacksJobAndFlinkOptionsParse() {
        JsonNode jobManager = services().path("jobmanager");
        JsonNode mount = jobManager.at("/volumes/0");

        assertThat(words(jobManager.path("command")))
                .endsWith(
                        AlluviumJob.class.getName(),
                        "ingest",
                        mount.path("target").asText());
        assertThat(pipeline(mount.path("source").asText()).route()).hasToString("orders into s3://lake/orders");
        assertThat(FlinkOptions.doubts(Splitter.on('\n')
                        .omitEmptyStrings()
                        .withKeyValueSeparator(": ")
                        .split(jobManager.at("/environment/FLINK_PROPERTIES").asText())))
                .isEmpty();
    }

    @Test
    void theStacksOrdersBecomeRows() throws IOException {
        Path table = folder.resolve("table");
        try (Child shop = Child.program(Map.of(), "bash", DOCKER.resolve("orders.sh"))) {
            shop.until("it has printed 100 orders", () -> shop.out().lines().count() > 100);
            Path orders = Files.write(
                    folder.resolve("orders.json"), shop.out().lines().limit(100).toList());
            Cli.run("load", table, orders).succeeded();
        }
        assertThat(Tables.sorted(table, "id")).hasSize(100).doesNotHaveDuplicates();
    }

    @Test
    void theManifestsJobAndFlinkOptionsParseAndItsJarIsInTheImage() throws IOException {
        JsonNode documents = new ObjectMapper()
                .valueToTree(
                        Lists.newArrayList(new Yaml().loadAll(Files.readString(DOCKER.resolve("kubernetes.yaml")))));
        JsonNode deployment = documents.at("/1/spec");
        String text = documents.at("/0/data/pipeline.yaml").asText().replace("${KAFKA_PASSWORD}", "secret");
        Path file = Files.writeString(folder.resolve("pipeline.yaml"), text);

        assertThat(words(deployment.at("/job/args")))
                .containsExactly("ingest", deployment.findValue("mountPath").asText() + "/pipeline.yaml");
        assertThat(pipeline(file.toString()).route()).hasToString("orders into s3://lake/orders");
        assertThat(FlinkOptions.doubts(deployment
                        .path("flinkConfiguration")
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, option -> option.getValue().asText()))))
                .isEmpty();
        Path jar = Path.of(deployment.at("/job/jarURI").asText().replace("local://", ""));
        assertThat(DOCKER.resolve("Dockerfile")).content().contains(jar.getFileName() + " " + jar.getParent());
        assertThat(deployment.path("image").asText()).endsWith(":" + System.getProperty("alluvium.version"));
    }

    private static JsonNode services() {
        Path compose = Programs.find("docker-compose");
        return Child.program(Map.of(), compose, "-f", DOCKER.resolve("compose.yaml"), "config", "--format", "json")
                .finish()
                .json()
                .path("services");
    }

    private static Pipeline pipeline(String file) {
        return IngestOptions.parse(file).withFile().pipeline();
    }

    private static List<String> words(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }
}
