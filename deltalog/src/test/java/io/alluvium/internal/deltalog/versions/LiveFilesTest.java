package io.alluvium.internal.deltalog.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.deltalog.Partition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LiveFilesTest {
    private static final int IDS = 200;

    @Property(seed = "1", tries = 30)
    void everyVersionKeepsItsOwnFilesInOrderWhateverLaterOnesDo(@ForAll long seed) {
        Random random = new Random(seed);
        List<LiveFiles> versions = new ArrayList<>(List.of(new LiveFiles()));
        List<Map<String, DataFile>> expected = new ArrayList<>(List.of(Map.of()));
        for (int version = 0; version < 150; version++) {
            LiveFiles files = versions.get(version).copy();
            Map<String, DataFile> model = new LinkedHashMap<>(expected.get(version));
            for (int change = random.nextInt(5); change > 0; change--) {
                String id = "file-" + random.nextInt(IDS);
                model.remove(id);
                if (random.nextInt(3) == 0) {
                    files.remove(id);
                } else {
                    model.put(id, new DataFile(id, Partition.NONE, version, 0, 1, null, Map.of(), null));
                    files.put(model.get(id));
                }
            }
            versions.add(files.settled());
            expected.add(model);
        }

        for (int version = 0; version < versions.size(); version++) {
            LiveFiles files = versions.get(version);
            Map<String, DataFile> model = expected.get(version);
            assertThat(files.toList()).isEqualTo(List.copyOf(model.values()));
            assertThat(files.size()).isEqualTo(model.size());
            assertThat(IntStream.range(0, IDS).mapToObj(id -> "file-" + id))
                    .allMatch(id -> Objects.equals(files.get(id), model.get(id)));
        }
    }
}
