package io.alluvium.internal.sink;

import io.alluvium.internal.table.write.MemoryBudget;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;

/** The part of a task manager's heap that belongs to one slot. The other slots may run other jobs. */
public record SlotMemory(long heap) {
    public static SlotMemory of(Configuration taskManager) {
        // Flink inside another program claims a task heap without end.
        long taskHeap = taskManager
                .getOptional(TaskManagerOptions.TASK_HEAP_MEMORY)
                .orElse(MemorySize.MAX_VALUE)
                .getBytes();
        return new SlotMemory(Math.min(taskHeap, Runtime.getRuntime().maxMemory())
                / taskManager.get(TaskManagerOptions.NUM_TASK_SLOTS));
    }

    /** The bytes for what one reader has fetched and not yet decoded. */
    public long fetches() {
        return heap / 16;
    }

    /** The bytes for one writer's rowgroup buffers, unless the user says otherwise. */
    long buffers() {
        return MemoryBudget.shareOf(heap);
    }
}
