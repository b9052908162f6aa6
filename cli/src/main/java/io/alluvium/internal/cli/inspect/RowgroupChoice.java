package io.alluvium.internal.cli.inspect;

import io.alluvium.internal.compaction.PartitionFilter;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rowgroups.Rowgroup;
import io.alluvium.internal.table.rowgroups.RowgroupDirectory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** The rowgroups that a listing covers. Every listing of one version gives a rowgroup the same number. */
final class RowgroupChoice {
    record Numbered(int number, Rowgroup rowgroup) {}

    @Option(names = "--partition", paramLabel = "C=V", description = "Only this partition. Repeatable.")
    private List<String> partitions = new ArrayList<>();

    PartitionFilter partitions(TableSnapshot snapshot) {
        return PartitionFilter.parse(partitions, snapshot);
    }

    List<Numbered> live(TableSnapshot snapshot) {
        PartitionFilter chosen = partitions(snapshot);
        List<Rowgroup> all = RowgroupDirectory.of(snapshot).rowgroups();
        return IntStream.range(0, all.size())
                .mapToObj(number -> new Numbered(number, all.get(number)))
                .filter(entry -> chosen.test(entry.rowgroup().partition()))
                .toList();
    }
}
