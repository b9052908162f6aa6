package io.alluvium.internal.jobs.compact;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of every command that runs the compaction policy. */
public final class PlanOptions {
    @Option(
            names = "--dry-run",
            description = "Prints each step with its reason, and what is waiting until when. Changes nothing.")
    private boolean dryRun;

    @Option(
            names = "--partition",
            paramLabel = "C=V",
            description = "Works only on the partitions with this value; C=null means null. Repeatable.")
    private List<String> partitions = new ArrayList<>();

    public boolean isDryRun() {
        return dryRun;
    }

    public List<String> partitions() {
        return partitions;
    }
}
