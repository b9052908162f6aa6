package io.alluvium.internal.sink.compact;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.compaction.policy.MergeRule;
import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.rewrite.Outcome;
import io.alluvium.internal.compaction.rewrite.StepRunner;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class DispatcherTest {
    private static final Step STEP = new Step(MergeRule.MERGE, List.of(), "a test");
    private static final Outcome IN_OWN_SLOT = outcome("own slot");

    private final Table table = Table.open(TableLocation.of(Path.of("unused")));
    private final List<Order> orders = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();

    private final StepRunner ownSlot = new StepRunner() {
        @Override
        public int capacity() {
            return 7;
        }

        @Override
        public void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done) {
            done.accept(IN_OWN_SLOT);
        }
    };

    private Dispatcher dispatcher = new Dispatcher(2, orders::add, ownSlot);

    @Test
    void aStepGoesToTheRewriterWithTheFewestAndItsReplyCountsOnce() {
        start();
        start();
        reply(1);
        reply(1);
        start();
        start();

        assertThat(orders).extracting(Order::rewriter).containsExactly(0, 1, 1, 0);
        assertThat(outcomes).containsExactly(outcome("reply 1"));
        assertThat(dispatcher.capacity()).isEqualTo(2);
    }

    @Test
    void withoutRewritersTheStepsRunInThePlannersSlot() {
        dispatcher = new Dispatcher(0, orders::add, ownSlot);
        start();

        assertThat(orders).isEmpty();
        assertThat(outcomes).containsExactly(IN_OWN_SLOT);
        assertThat(dispatcher.capacity()).isEqualTo(7);
        assertThat(dispatcher.stopSending()).isDone();
    }

    @Test
    void theStreamEndsOnlyOnceItsOrdersAreAnsweredAndLaterStepsStayInTheSlot() {
        start();
        CompletableFuture<Void> answered = dispatcher.stopSending();
        start();

        assertThat(answered).isNotDone();
        reply(0);
        assertThat(answered).isDone();
        assertThat(orders).hasSize(1);
        assertThat(outcomes).containsExactly(IN_OWN_SLOT, outcome("reply 0"));
    }

    @Test
    void closingFailsWhatIsPendingSoThatNoPassWaitsForEver() {
        start();
        dispatcher.close();
        reply(0);

        assertThat(outcomes).singleElement().isInstanceOf(Outcome.Failed.class).isNotEqualTo(outcome("reply 0"));
    }

    private void start() {
        dispatcher.start(table, STEP, () -> false, outcomes::add);
    }

    private void reply(int order) {
        dispatcher.accept(new Order.Reply(orders.get(order).id(), outcome("reply " + order)));
    }

    private static Outcome outcome(String name) {
        return Outcome.Failed.of(new AlluviumException(name), null);
    }
}
