package io.alluvium.internal.compaction.rewrite;

import io.alluvium.internal.compaction.policy.Step;

/** A step whose files are written, and which waits for its commit. */
public record Rewrite(Step step, Outcome.Written written) {}
