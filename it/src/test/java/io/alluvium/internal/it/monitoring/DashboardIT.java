package io.alluvium.internal.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.cli.testing.Running;
import io.alluvium.internal.it.harness.Child;
import io.alluvium.internal.it.harness.Kafka;
import io.alluvium.internal.it.harness.Ports;
import io.alluvium.internal.it.harness.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the dashboard, the alert rules and the manual against what a running job serves. */
class DashboardIT {
    private static final ObjectMapper JSON = new ObjectMapper();

    @TempDir
    static Path folder;

    private static String topic;
    private static Running job;
    private static Scrape scrape;

    @BeforeAll
    static void startJob() throws IOException {
        topic = Kafka.topic(1);
        Kafka.send(topic, "{\"id\":1}");
        job = Cli.start(
                List.of("ingest", "--brokers", Kafka.brokers(), "--topic", topic, "--table", folder.resolve("table")),
                List.of("--commit-interval=200ms", "--metrics-port=0", "--parallelism=1"));
        for (String last : List.of("writeAmplification", "bytesVacuumed")) {
            job.until(
                    last + " is served",
                    () -> !Scrape.of(job)
                            .named(Scrape.OPERATOR + "alluvium_table_" + last)
                            .isEmpty());
        }
        scrape = Scrape.of(job);
    }

    @AfterAll
    static void stopJob() {
        if (job != null) {
            job.close();
        }
    }

    @Test
    void theDashboardAndTheAlertsUseOnlyMetricsAndLabelsThatAreServed() throws IOException {
        assertThat(Iterables.concat(Query.ofDashboard(), Query.ofAlerts(), List.of(Query.ofTableList())))
                .hasSizeGreaterThan(30)
                .allSatisfy(query -> assertThat(query.metrics())
                        .isNotEmpty()
                        .allSatisfy(metric -> assertThat(scrape.named(metric))
                                .as("%s in %s", metric, query.title())
                                .anyMatch(sample -> sample.labels().keySet().containsAll(query.labels()))));
    }

    @Test
    void theManualListsEveryMetricOfOursAndEveryAlert() throws IOException {
        assertThat(Path.of("../docs/monitoring.md"))
                .content()
                .contains(scrape.samples().stream()
                        .map(Scrape.Sample::name)
                        .filter(name -> name.contains("_alluvium_") && !name.endsWith("_count"))
                        .map(name -> "`" + name.replaceFirst(".*_alluvium_(table_)?", "") + "`")
                        .toList())
                .contains(Query.ofAlerts().stream().map(Query::title).toList());
    }

    @Test
    void theAlertRulesPassTheirTests() {
        Path promtool = Programs.find("promtool");

        Child.program(Map.of(), promtool, "check", "config", Query.PROMETHEUS.resolve("prometheus.yml"))
                .finish()
                .succeeded();
        Child.program(Map.of(), promtool, "test", "rules", Query.PROMETHEUS.resolve("alerts.test.yml"))
                .finish()
                .succeeded();
    }

    @Test
    void prometheusAnswersEveryQueryOfTheDashboardAndRaisesOnlyTheAlertThatIsDue() throws IOException {
        String address = "127.0.0.1:" + Ports.free();
        try (Child prometheus = startPrometheus(address)) {
            prometheus.untilPrinted("Server is ready");
            Query tables = Query.ofTableList();
            prometheus.until("the table is scraped", () -> !ask(address, tables).isEmpty());
            Kafka.send(topic, "{\"id\":2}", "{\"id\":\"x\"}");

            for (Query query : Query.ofDashboard()) {
                prometheus.until(query.expression(), () -> !ask(address, query).isEmpty());
            }
            assertThat(Query.ofAlerts())
                    .filteredOn(alert -> !ask(address, alert).isEmpty())
                    .extracting(Query::title)
                    .containsExactly("AlluviumDeadLetters");
        }
    }

    private static Child startPrometheus(String address) throws IOException {
        String target = Scrape.addressAfter("Metrics are at ", job).getAuthority();
        Path config = Files.writeString(folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s}
                scrape_configs: [{job_name: flink, static_configs: [{targets: ['%s']}]}]
                """.formatted(target));
        return Child.program(
                Map.of(),
                Programs.find("prometheus"),
                "--config.file=" + config,
                "--web.listen-address=" + address,
                "--storage.tsdb.path=" + folder.resolve("tsdb"));
    }

    private static JsonNode ask(String prometheus, Query query) {
        String url = "http://" + prometheus + "/api/v1/query?query=" + URLEncoder.encode(query.forAllTables(), UTF_8);
        try {
            return JSON.readTree(Resources.toString(URI.create(url).toURL(), UTF_8))
                    .at("/data/result");
        } catch (IOException e) {
            throw new AssertionError("Prometheus refused " + query, e);
        }
    }
}
