package io.alluvium.internal.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.alluvium.internal.cli.testing.Running;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What a job served to Prometheus at one moment. */
record Scrape(List<Sample> samples) {
    static final String OPERATOR = "flink_taskmanager_job_task_operator_";

    private static final Pattern LINE = Pattern.compile("(?m)^(\\w+)\\{(.*)} (\\S+)$");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");

    record Sample(String name, Map<String, String> labels, double value) {}

    /** Waits for the address that the job prints after these words. */
    static URI addressAfter(String words, Running job) {
        job.untilPrinted(words);
        return Pattern.compile(words + "(\\S+)")
                .matcher(job.err())
                .results()
                .map(found -> URI.create(found.group(1)))
                .findFirst()
                .orElseThrow();
    }

    static Scrape of(Running job) throws IOException {
        String text = Resources.toString(addressAfter("Metrics are at ", job).toURL(), UTF_8);
        return new Scrape(LINE.matcher(text)
                .results()
                .map(line -> new Sample(line.group(1), labels(line.group(2)), Double.parseDouble(line.group(3))))
                .toList());
    }

    List<Sample> named(String name) {
        return samples.stream().filter(sample -> sample.name.equals(name)).toList();
    }

    /** The sum over an operator's subtasks. */
    double ofOperator(String operator, String name) {
        return sum(name, Map.of("operator_name", operator));
    }

    double ofTable(Path table, String name) {
        return sum("alluvium_table_" + name, Map.of("table", table.toString()));
    }

    double sum(String name, Map<String, String> labels) {
        List<Sample> matching = named(OPERATOR + name).stream()
                .filter(sample -> sample.labels.entrySet().containsAll(labels.entrySet()))
                .toList();
        assertThat(matching).as("%s with %s", name, labels).isNotEmpty();
        return matching.stream().mapToDouble(Sample::value).sum();
    }

    private static Map<String, String> labels(String text) {
        return LABEL.matcher(text).results().collect(toMap(label -> label.group(1), label -> label.group(2)));
    }
}
