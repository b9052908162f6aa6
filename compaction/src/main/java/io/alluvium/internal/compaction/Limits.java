package io.alluvium.internal.compaction;

import java.util.function.BooleanSupplier;

/**
 * When a run stops short.
 *
 * @param bytes no step starts once the steps before it have this many bytes of input
 * @param yields while this holds no step starts; those under way finish
 * @param cancelled as {@code yields}, but steps under way give up
 */
public record Limits(long bytes, BooleanSupplier yields, BooleanSupplier cancelled) {
    public static final Limits NONE = until(() -> false);

    public static Limits until(BooleanSupplier cancelled) {
        return new Limits(Long.MAX_VALUE, () -> false, cancelled);
    }

    boolean reached(long spent) {
        return spent >= bytes || cancelled.getAsBoolean() || yields.getAsBoolean();
    }
}
