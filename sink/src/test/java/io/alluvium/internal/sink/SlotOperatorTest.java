package io.alluvium.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;

class SlotOperatorTest {
    private final List<String> closed = new ArrayList<>();

    @Test
    void theOperatorsOfASlotShareOneBudgetUntilTheLastHasClosed() throws Exception {
        try (MockEnvironment slot = MockEnvironment.builder().build()) {
            Idle first = open(slot);
            long limit = first.memory().limit();
            Idle second = open(slot);
            first.close();
            Idle third = open(slot);

            assertThat(second.memory()).isSameAs(first.memory()).isSameAs(third.memory());
            assertThat(third.memory().limit()).isEqualTo(limit);

            second.close();
            third.close();

            assertThat(open(slot).memory()).isNotSameAs(first.memory());
        }
    }

    @Test
    void aResourceIsMadeOnceInEachSlotAndClosedWithItsLastLease() throws Exception {
        try (MockEnvironment slot = MockEnvironment.builder().build();
                MockEnvironment other = MockEnvironment.builder().build()) {
            Idle first = open(slot);
            Idle second = open(slot);
            AutoCloseable shared = first.share("name", () -> closing("shared"));

            assertThat(second.share("name", () -> closing("twin"))).isSameAs(shared);
            assertThat(open(other).share("name", () -> closing("other"))).isNotSameAs(shared);

            first.close();
            assertThat(closed).isEmpty();
            second.close();
            assertThat(closed).containsExactly("shared");
        }
    }

    @Test
    void whatAnOperatorOwnsIsClosedNewestFirstThoughOneFails() throws Exception {
        try (MockEnvironment slot = MockEnvironment.builder().build()) {
            Idle operator = open(slot);
            operator.own(closing("buffers"));
            operator.own(() -> {
                throw new IOException("stuck");
            });
            operator.own(closing("writer"));

            assertThatThrownBy(operator::close).hasMessage("stuck");
            assertThat(closed).containsExactly("writer", "buffers");
        }
    }

    private AutoCloseable closing(String name) {
        return () -> closed.add(name);
    }

    private static Idle open(MockEnvironment slot) throws Exception {
        Idle operator = new Idle();
        new OneInputStreamOperatorTestHarness<>(operator, slot).open();
        return operator;
    }

    private static final class Idle extends SlotOperator<Long, Long> {
        private static final long serialVersionUID = 1;

        @Override
        public void processElement(StreamRecord<Long> element) {}
    }
}
