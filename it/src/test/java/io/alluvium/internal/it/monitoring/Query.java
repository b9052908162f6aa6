package io.alluvium.internal.it.monitoring;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;

/**
 * Some PromQL of the dashboard or of the alert rules.
 *
 * @param caption the legend or summary, which names labels of the result
 */
record Query(String title, String expression, String caption) {
    static final Path PROMETHEUS = Path.of("../docker/prometheus").toAbsolutePath();

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern METRIC = Pattern.compile("flink_\\w+");
    private static final Pattern LABELS =
            Pattern.compile("(?:by|on) \\(([^)]*)\\)|(\\w+)=~?\"|\\{\\{ ?(?:\\$labels\\.)?(\\w+)");

    static List<Query> ofDashboard() throws IOException {
        return dashboard().findParents("expr").stream()
                .map(target -> new Query(
                        "the dashboard",
                        target.get("expr").asText(),
                        target.path("legendFormat").asText()))
                .toList();
    }

    /** What fills the dashboard's list of tables. */
    static Query ofTableList() throws IOException {
        String call = dashboard().at("/templating/list/1/query").asText();
        return new Query(
                "the list of tables", call.replaceFirst("label_values\\((.*), (.*)\\)", "count by ($2) ($1)"), "");
    }

    static List<Query> ofAlerts() throws IOException {
        JsonNode rules = JSON.valueToTree(new Yaml().load(Files.readString(PROMETHEUS.resolve("alerts.yml"))));
        return rules.findParents("expr").stream()
                .map(rule -> new Query(
                        rule.get("alert").asText(),
                        rule.get("expr").asText(),
                        rule.at("/annotations/summary").asText()))
                .toList();
    }

    Set<String> metrics() {
        return METRIC.matcher(expression).results().map(MatchResult::group).collect(toSet());
    }

    Set<String> labels() {
        return LABELS.matcher(expression + caption)
                .results()
                .flatMap(found -> Stream.of(1, 2, 3).flatMap(group -> Stream.ofNullable(found.group(group))))
                .flatMap(Pattern.compile(", ")::splitAsStream)
                .collect(toSet());
    }

    /** With the variables that Grafana would fill in. */
    String forAllTables() {
        return expression
                .replace("$table", ".+")
                .replace("$__rate_interval", "1m")
                .replace("$__range", "1h");
    }

    private static JsonNode dashboard() throws IOException {
        return JSON.readTree(
                Path.of("../docker/grafana/dashboards/alluvium.json").toFile());
    }
}
