package io.alluvium.internal.compaction.rewrite;

import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.table.Table;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Where steps are carried out: on threads of this process, or on a job's rewriters. Any thread may call it. */
public interface StepRunner {
    /** How many steps it works on at once. */
    int capacity();

    /**
     * Returns at once, and later calls {@code done} from another thread, also if the step fails.
     *
     * @param cancelled a step that is under way may give up once this holds
     */
    void start(Table table, Step step, BooleanSupplier cancelled, Consumer<Outcome> done);
}
