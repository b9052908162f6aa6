package io.alluvium.internal.jobs.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.jobs.decode.TruncateAhead;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.kafka.Cluster;
import io.alluvium.internal.kafka.Topic;
import io.alluvium.internal.kafka.offsets.GroupCopy;
import io.alluvium.internal.kafka.offsets.Offsets;
import io.alluvium.internal.kafka.source.PartitionSplit;
import io.alluvium.internal.sink.Crew;
import io.alluvium.internal.sink.Failures;
import io.alluvium.internal.sink.offsets.Fault;
import io.alluvium.internal.sink.offsets.Item;
import io.alluvium.internal.sink.offsets.PauseRecord;
import io.alluvium.internal.sink.offsets.Stint;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.progress.Pause;
import io.alluvium.internal.table.progress.Pauses;
import io.alluvium.internal.table.progress.Progress;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Opens the topics that are there at submission, and pauses the tables of those that cannot be opened. */
record Opening(Pipeline pipeline, Cluster cluster, LiveRun run, Consumer<Problem> once) {
    Opening(Pipeline pipeline, Cluster cluster, LiveRun run) {
        this(pipeline, cluster, run, run.once());
    }

    Submission open(List<TopicPlan> plans) throws InterruptedException {
        int brokerCount = cluster.brokerCount();
        long epoch = plans.stream()
                .filter(plan -> plan.failure() == null && !plan.passedOver())
                .mapToLong(this::nextEpoch)
                .max()
                .orElseGet(System::currentTimeMillis);
        GroupCopy group = new GroupCopy(pipeline.group(), cluster, run::notice);
        Map<Topic, TableSnapshot> opened = new ConcurrentHashMap<>();
        Map<Topic, RuntimeException> failures = new ConcurrentHashMap<>();
        Map<TableLocation, List<TopicPlan>> byTable = plans.stream()
                .filter(plan -> !plan.passedOver())
                .collect(Collectors.groupingBy(this::tableOf, LinkedHashMap::new, Collectors.toList()));
        try (Crew crew = new Crew("open", MemoryBudget.PROCESS)) {
            crew.forEach(List.copyOf(byTable.values()), ofTable -> {
                ofTable.forEach(plan -> open(plan, epoch, group, opened).ifPresent(e -> failures.put(plan.topic(), e)));
                if (ofTable.stream().noneMatch(plan -> failures.containsKey(plan.topic()))) {
                    unpause(tableOf(ofTable.get(0)));
                }
            });
        }
        forgetGone(byTable.keySet());
        if (!opened.keySet().stream().allMatch(Topic::hasId)) {
            run.notice(Topic.NO_IDS);
        }
        group.await();
        List<Item<PartitionSplit>> first = new ArrayList<>(pause(byTable, failures));
        for (TopicPlan plan : plans) {
            if (opened.containsKey(plan.topic())) {
                Stint stint = Stint.first(tableOf(plan));
                plan.splits()
                        .forEach(split -> first.add(Item.of(stint, plan.topic().name(), split)));
            }
        }
        boolean scatters = pipeline.route().routing() != null
                || opened.values().stream()
                        .anyMatch(table -> !table.partitioning().isEmpty());
        Map<Topic, StructType> columns = Map.copyOf(Maps.transformValues(opened, TableSnapshot::schema));
        return new Submission(pipeline, epoch, brokerCount, scatters, first, columns, WaitingTopics.of(plans));
    }

    /** One that cannot be read now fails again when it is opened. */
    private long nextEpoch(TopicPlan plan) {
        try {
            return new Progress(plan.table().snapshot(), pipeline.name()).nextEpoch();
        } catch (AlluviumException | UncheckedIOException e) {
            return System.currentTimeMillis();
        }
    }

    private Optional<RuntimeException> open(
            TopicPlan plan, long epoch, GroupCopy group, Map<Topic, TableSnapshot> opened) {
        try {
            plan.orThrow();
            if (plan.isReady()) {
                String topic = plan.topic().name();
                new TruncateAhead(pipeline.forTopic(topic).decoding(), plan.table(), pipeline.name(), topic)
                        .rewind(cluster, run::notice);
                new TopicOpener(pipeline, epoch, run::notice).open(plan, true);
                TableSnapshot snapshot = plan.table().snapshot();
                DeadLetters.missing(snapshot).stream().map(Problem::of).forEach(once);
                opened.put(plan.topic(), snapshot);
                group.send(new Offsets(snapshot, pipeline.name()));
            }
            return Optional.empty();
        } catch (RuntimeException e) {
            if (!pipeline.pausesTables() || Failures.isOfJob(e)) {
                throw e;
            }
            return Optional.of(e);
        }
    }

    /** For the first failure of each table. Every kind counts, since the user is looking. */
    private List<Item<PartitionSplit>> pause(
            Map<TableLocation, List<TopicPlan>> byTable, Map<Topic, RuntimeException> failures) {
        List<Item<PartitionSplit>> faults = new ArrayList<>();
        List<Pause> pauses = new ArrayList<>();
        List<RuntimeException> unrecorded = new ArrayList<>();
        byTable.forEach((table, plans) -> plans.stream()
                .map(TopicPlan::topic)
                .filter(failures::containsKey)
                .findFirst()
                .ifPresent(topic -> {
                    RuntimeException failure = requireNonNull(failures.get(topic));
                    Fault fault = new Fault(
                            Fault.of(failure, topic.name(), table, true).problem(), Fault.Kind.FINAL, null, false);
                    PauseRecord record = new PauseRecord(table, pipeline.name());
                    record.note(topic.name(), fault, 0, Instant.now()).ifPresent(pauses::add);
                    faults.add(Item.failed(Stint.first(table), topic.name(), fault));
                    if (!record.isStored()) {
                        unrecorded.add(failure);
                    }
                }));
        if (!unrecorded.isEmpty() && unrecorded.size() == byTable.size()) {
            // Storage as a whole is out of reach, as with a wrong key or bucket.
            throw unrecorded.get(0);
        }
        pauses.forEach(run::paused);
        return faults;
    }

    /** If the cause is still there, the job finds it again. */
    private void unpause(TableLocation table) {
        try {
            Pauses.clear(table, pipeline.name());
        } catch (AlluviumException | UncheckedIOException e) {
            run.notice(Problem.of("An earlier pause of %s cannot be cleared: %s", table, Failures.describe(e)));
        }
    }

    /** The pauses of topics that the pattern would match if they were still there. */
    private void forgetGone(Set<TableLocation> planned) {
        Pattern pattern = pipeline.route().pattern();
        if (pattern == null) {
            return;
        }
        planned.stream()
                .flatMap(table -> Pauses.folderAround(table).stream())
                .distinct()
                .flatMap(folder -> Pauses.under(folder).stream())
                .filter(pause -> pause.pipeline().equals(pipeline.name())
                        && pattern.matcher(pause.topic()).matches())
                .map(pause -> pipeline.route().tableOf(pause.topic()))
                .filter(table -> !planned.contains(table))
                .forEach(this::unpause);
    }

    private TableLocation tableOf(TopicPlan plan) {
        return plan.table().location();
    }
}
