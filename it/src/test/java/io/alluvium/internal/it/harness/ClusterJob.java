package io.alluvium.internal.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.alluvium.internal.cli.testing.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A job on a {@link FlinkCluster}. Closing it cancels it. */
public record ClusterJob(FlinkCluster cluster, String id) implements AutoCloseable {
    private static final Set<String> ENDED = Set.of("FINISHED", "CANCELED", "FAILED");

    /** Runs {@code flink run -d} with these arguments. */
    public static ClusterJob submit(FlinkCluster cluster, Object... arguments) {
        return of(cluster, cluster.flink("run", "-d", List.of(arguments)).succeeded());
    }

    /** The job that a run of {@code flink run} has submitted. */
    public static ClusterJob of(FlinkCluster cluster, Outcome run) {
        return new ClusterJob(cluster, find("submitted with JobID (\\w+)", run));
    }

    /** Runs {@code flink stop}, and returns the savepoint's path. */
    public String stop(Path savepoints) {
        return find("Path: (\\S+)", cluster.flink("stop", "-p", savepoints, id).succeeded());
    }

    /** The REST API's answer about this job. */
    public JsonNode get(String path) {
        return cluster.get("/jobs/" + id + path);
    }

    public String state() {
        return get("/status").path("status").asText();
    }

    /** Waits for a condition, and fails with the job's errors if the job ends first. */
    public void until(String what, Callable<Boolean> condition) {
        cluster.until(what, () -> {
            boolean ended = ENDED.contains(state());
            boolean met = condition.call();
            if (!met && ended) {
                throw new AssertionError("The job ended before " + what + ": " + get("/exceptions"));
            }
            return met;
        });
    }

    /** The parallel instances of the task whose name holds this operator's. */
    public JsonNode subtasks(String operator) {
        return get(vertex(operator)).path("subtasks");
    }

    /** Whether every task runs, in a later attempt than this subtask's. */
    public boolean isRunningAfter(JsonNode subtask) {
        long earlier = subtask.path("start-time").asLong();
        return get("").path("vertices")
                .valueStream()
                .allMatch(task -> task.path("status").asText().equals("RUNNING")
                        && task.path("start-time").asLong() > earlier);
    }

    /** One of our metrics of an operator's first instance, or 0 until it is reported. */
    public long metric(String operator, String name) {
        return get(vertex(operator) + "/metrics?get=0." + operator + ".alluvium." + name)
                .at("/0/value")
                .asLong();
    }

    @Override
    public void close() {
        if (!ENDED.contains(state())) {
            // The one way to cancel that needs neither a client's JVM nor the PATCH method.
            JsonNode unused = get("/yarn-cancel");
            cluster.until("the job has ended", () -> ENDED.contains(state()));
        }
    }

    private String vertex(String operator) {
        return get("").path("vertices")
                .valueStream()
                .filter(task -> task.path("name").asText().contains(operator))
                .map(task -> "/vertices/" + task.path("id").asText())
                .findFirst()
                .orElseThrow();
    }

    private static String find(String regex, Outcome outcome) {
        Matcher found = Pattern.compile(regex).matcher(outcome.out());
        assertThat(found.find()).as("%s in %s", regex, outcome).isTrue();
        return found.group(1);
    }
}
