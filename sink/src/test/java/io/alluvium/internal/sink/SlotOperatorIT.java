package io.alluvium.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.alluvium.flink.testing.Flink;
import io.alluvium.flink.testing.Tap;
import io.alluvium.internal.columnar.memory.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.Test;

class SlotOperatorIT {
    private static final Map<String, List<MemoryBudget>> BUDGETS = new ConcurrentHashMap<>();

    @Test
    void theSlotsOfAJobPoolTheirHeapInOneBudgetWhichNoOtherJobHas() throws Exception {
        try (Flink wide = start("wide", 3);
                Flink narrow = start("narrow", 1)) {
            wide.until(() -> BUDGETS.get("wide").size() == 6);
            narrow.until(() -> BUDGETS.get("narrow").size() == 2);
            MemoryBudget ofThree = Iterables.getOnlyElement(Set.copyOf(BUDGETS.get("wide")));
            MemoryBudget ofOne = Iterables.getOnlyElement(Set.copyOf(BUDGETS.get("narrow")));

            assertThat(ofThree.limit()).isBetween(3 * ofOne.limit(), 3 * ofOne.limit() + 3);
        }
    }

    /** Two tasks in each slot. */
    private static Flink start(String job, int slots) {
        BUDGETS.put(job, new CopyOnWriteArrayList<>());
        StreamExecutionEnvironment flink = Flink.environment("parallelism.default=" + slots);
        Tap.in(flink)
                .transform("first", Types.LONG, new Witness(job))
                .rebalance()
                .transform("second", Types.LONG, new Witness(job));
        return Flink.submit(flink);
    }

    private static final class Witness extends SlotOperator<Long, Long> {
        private static final long serialVersionUID = 1;

        private final String job;

        Witness(String job) {
            this.job = job;
        }

        @Override
        public void open() {
            BUDGETS.get(job).add(memory());
        }

        @Override
        public void processElement(StreamRecord<Long> element) {}
    }
}
