package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.jobs.decode.Letters;
import io.alluvium.internal.jobs.pipeline.Pipeline.BadMessages;
import io.alluvium.internal.jobs.pipeline.Pipeline.OnBadRecord;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Decides whether the job goes on past the bad messages that one writer meets in one topic. */
final class BadMessageGuard {
    private final boolean stopsAtFirst;
    private final double maxPercent;

    /** The serial numbers of the bad ones among the last {@link BadMessages#WINDOW} messages. */
    private final Deque<Long> recent = new ArrayDeque<>();

    private long messages;

    BadMessageGuard(BadMessages policy, boolean keyed) {
        // A skipped change would leave a stale row.
        stopsAtFirst = policy.action() == null ? keyed : policy.action() == OnBadRecord.FAIL;
        maxPercent = policy.maxPercent();
    }

    static boolean isFlood(long bad, long messages, double maxPercent) {
        return messages >= BadMessages.WINDOW && bad * 100.0 > maxPercent * messages;
    }

    static AlluviumException flood(long bad, long messages, double maxPercent, String example) {
        return new AlluviumException(bad + " of " + messages + " messages in a row are bad, which is more than"
                + " --max-bad-percent "
                + BigDecimal.valueOf(maxPercent).stripTrailingZeros().toPlainString()
                + " allows, so the job stops before it commits them. " + example
                + "Check --format, --schema and --registry, or raise the limit to keep them as dead letters.");
    }

    /** @param rejections the reasons, by index into {@code records} */
    void check(List<? extends ConsumerRecord<?, ?>> records, SortedMap<Integer, String> rejections) {
        rejections.forEach((index, reason) -> {
            if (stopsAtFirst) {
                throw new AlluviumException("Bad message at " + Letters.place(records.get(index)) + ": " + reason
                        + " The job stops before it. --on-bad-record dead-letter sets such messages aside.");
            }
            long serial = messages + index;
            recent.addLast(serial);
            while (recent.getFirst() <= serial - BadMessages.WINDOW) {
                recent.removeFirst();
            }
            if (isFlood(recent.size(), BadMessages.WINDOW, maxPercent)) {
                throw flood(
                        recent.size(),
                        BadMessages.WINDOW,
                        maxPercent,
                        "The last is at " + Letters.place(records.get(index)) + ": " + reason + " ");
            }
        });
        messages += records.size();
    }
}
