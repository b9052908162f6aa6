package io.alluvium.internal.table.settings;

import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.text.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Delta's property that lets other engines drop a {@code txn} that has not been written for a while. */
public final class TransactionRetention {
    public static final String PROPERTY = "delta.setTransactionRetentionDuration";

    private TransactionRetention() {}

    /** Empty if transactions never expire. */
    public static Optional<Duration> of(Map<String, String> properties) {
        try {
            return Optional.ofNullable(properties.get(PROPERTY)).map(Durations::parseInterval);
        } catch (UsageException e) {
            // The engine that spelt it can read it, and it may be short.
            return Optional.of(Duration.ZERO);
        }
    }

    static String toStored(String typed) {
        try {
            return Durations.formatInterval(Durations.parseInterval(typed));
        } catch (UsageException e) {
            throw new UsageException("The setting " + PROPERTY + " must be a duration, not '" + typed + "'.", e);
        }
    }
}
