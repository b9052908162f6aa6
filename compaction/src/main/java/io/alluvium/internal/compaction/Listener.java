package io.alluvium.internal.compaction;

import io.alluvium.internal.compaction.policy.Step;
import io.alluvium.internal.compaction.vacuum.VacuumResult;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.storage.TableLocation;

/** Is told what becomes of each step, and of the job's other work. The job calls it from several threads. */
public interface Listener {
    Listener SILENT = new Listener() {};

    default void committed(TableLocation table, Step step) {}

    /** Another writer came first. No harm is done, and what is still due is planned again. */
    default void dropped(TableLocation table, Step step) {}

    default void vacuumed(TableLocation table, VacuumResult result) {}

    /** Asked between steps. Once it holds, the job ends its passes early. */
    default boolean wantsStop() {
        return false;
    }

    default void paused(TableLocation table) {}

    /** The rest of the work goes on. */
    default void failed(TableLocation table, Problem problem) {}
}
