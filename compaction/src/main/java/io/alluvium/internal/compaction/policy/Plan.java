package io.alluvium.internal.compaction.policy;

import java.util.List;

/** The steps that are due, and what is not due yet. */
public record Plan(List<Step> steps, List<Waiting> waiting) {
    public static final Plan EMPTY = new Plan(List.of(), List.of());

    public static Plan of(List<Step> steps) {
        return new Plan(steps, List.of());
    }

    /** The bytes that the steps read. */
    public long bytes() {
        return steps.stream().mapToLong(Step::bytes).sum();
    }
}
