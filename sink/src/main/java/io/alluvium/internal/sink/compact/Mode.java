package io.alluvium.internal.sink.compact;

/** When the planner makes its passes. */
public enum Mode {
    OFF,
    /** Beside a committer: every interval while that keeps up, and one over the deltastore when its input ends. */
    INLINE,
    /** When its input ends, until nothing is due. */
    ONCE,
    /** At once, and then every interval. */
    WATCH
}
