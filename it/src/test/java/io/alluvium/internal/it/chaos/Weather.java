package io.alluvium.internal.it.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.storage.testing.FaultyStorage.Action;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Decides by seeded dice which storage calls go wrong, and how. */
final class Weather {
    private static final int LONGEST_DELAY_MILLIS = 400;
    private static final int LONGEST_OUTAGE_CALLS = 10;

    /** Enough to strike a recovery and the recovery from that, and few enough for the job to get on. */
    private static final int MOST_FAULTS_IN_A_ROW = 6;

    private final Random random;
    private final Multiset<String> faults = ConcurrentHashMultiset.create();

    /** The calls that each path has yet to fail, after a write to it has. An outage counts as one fault, however many it fails. */
    private final Multiset<String> outages = ConcurrentHashMultiset.create();

    private final List<CompletableFuture<?>> lateCalls = new CopyOnWriteArrayList<>();
    private final AtomicReference<Ambush> ambush = new AtomicReference<>();
    private final Set<Kind> toStrike = ConcurrentHashMap.newKeySet();
    private final Set<Kind> toCutOff = ConcurrentHashMap.newKeySet();
    private final AtomicInteger faultsInARow = new AtomicInteger();
    private volatile boolean calm;

    private enum Effect {
        FAILS,
        STALLS,
        WORKS_AND_REPORTS_FAILURE,
        REPORTS_FAILURE_AND_WORKS_LATER
    }

    /**
     * @param percent how often such a call is struck, which is higher for the rare ones
     * @param writes whether it changes storage in one step, and so can land after its caller has given up
     */
    record Kind(String name, double percent, boolean writes) {}

    private record Ambush(Predicate<Kind> victim, Runnable killer) {}

    Weather(long seed) {
        random = new Random(seed);
    }

    /** Makes the call now, later or never. Returns false if its caller is to be told of a failure. */
    boolean pass(Kind kind, String path, Action call) throws IOException {
        Ambush waiting = ambush.get();
        if (waiting != null && waiting.victim().test(kind) && ambush.compareAndSet(waiting, null)) {
            return kill(waiting.killer(), call);
        }
        if (toCutOff.remove(kind)) {
            count(kind.name() + " " + Effect.FAILS);
            outages.add(path, LONGEST_OUTAGE_CALLS);
        }
        if (!calm && outages.remove(path)) {
            return false;
        }
        if (calm || !(toStrike.remove(kind) || diceStrike(kind))) {
            call.run();
            return true;
        }
        Effect effect = Effect.values()[random.nextInt(Effect.values().length - (kind.writes() ? 0 : 1))];
        count(kind.name() + " " + effect);
        return strike(kind, effect, path, call);
    }

    /** Runs the killer just before or just after the next such call. The future completes ahead of it. */
    CompletableFuture<?> atNext(Predicate<Kind> victim, Runnable killer) {
        CompletableFuture<?> done = new CompletableFuture<>();
        ambush.set(new Ambush(victim, () -> {
            done.complete(null);
            killer.run();
        }));
        return done;
    }

    /** For a call that is too rare to leave to the dice, which choose only how it goes wrong. */
    void strikeNext(Kind kind) {
        toStrike.add(kind);
    }

    /** The next such call fails for longer than its caller tries. */
    void cutOffNext(Kind kind) {
        toCutOff.add(kind);
    }

    boolean hasStruck(Kind kind) {
        return faults.elementSet().stream().anyMatch(fault -> fault.startsWith(kind.name()));
    }

    /** Injects no fault during the work. */
    <T> T holdFor(Callable<T> work) throws Exception {
        calm = true;
        T result = work.call();
        calm = false;
        return result;
    }

    void noteProgress() {
        faultsInARow.set(0);
    }

    void count(String fault) {
        faults.add(fault);
    }

    Multiset<String> faults() {
        return faults;
    }

    /** Injects no more faults, and waits for the calls that are still to land. */
    void clear() {
        calm = true;
        lateCalls.forEach(CompletableFuture::join);
    }

    private boolean diceStrike(Kind kind) {
        return random.nextDouble(100) < kind.percent() && faultsInARow.incrementAndGet() <= MOST_FAULTS_IN_A_ROW;
    }

    private boolean kill(Runnable killer, Action call) throws IOException {
        try {
            if (random.nextBoolean()) {
                call.run();
            }
        } finally {
            killer.run();
        }
        return false;
    }

    private boolean strike(Kind kind, Effect effect, String path, Action call) throws IOException {
        if (effect == Effect.STALLS) {
            Uninterruptibles.sleepUninterruptibly(random.nextInt(LONGEST_DELAY_MILLIS), MILLISECONDS);
            call.run();
            return true;
        }
        if (effect == Effect.WORKS_AND_REPORTS_FAILURE) {
            attempt(call);
        } else if (effect == Effect.REPORTS_FAILURE_AND_WORKS_LATER) {
            lateCalls.add(CompletableFuture.runAsync(
                    () -> attempt(call),
                    CompletableFuture.delayedExecutor(random.nextInt(LONGEST_DELAY_MILLIS), MILLISECONDS)));
        }
        if (kind.writes() && random.nextInt(3) == 0) {
            outages.add(path, 1 + random.nextInt(LONGEST_OUTAGE_CALLS));
        }
        return false;
    }

    private static void attempt(Action call) {
        try {
            call.run();
        } catch (IOException e) {
            // Its caller is told of a failure either way.
        }
    }
}
