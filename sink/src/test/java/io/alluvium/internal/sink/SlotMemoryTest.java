package io.alluvium.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class SlotMemoryTest {
    private static SlotMemory oneOfFour(String taskHeap) {
        return SlotMemory.of(Configuration.fromMap(
                Map.of("taskmanager.memory.task.heap.size", taskHeap, "taskmanager.numberOfTaskSlots", "4")));
    }

    @Test
    void aSlotHasItsPartOfTheTaskHeap() {
        assertThat(oneOfFour("400m").heap()).isEqualTo(100 << 20);
        assertThat(oneOfFour("400m").buffers()).isEqualTo(40 << 20);
    }

    @Test
    void theSlotsTogetherNeverHaveMoreThanTheJvm() {
        assertThat(oneOfFour("1024t").heap()).isEqualTo(Runtime.getRuntime().maxMemory() / 4);
    }
}
