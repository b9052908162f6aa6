package io.alluvium.internal.cli.advise;

import io.alluvium.internal.table.settings.ColumnList;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option of every command that gives advice. A table does not know how it is queried. */
public final class FilterColumns {
    @Option(
            names = "--filter-columns",
            paramLabel = "C[,C...]",
            description = "The columns that queries filter on, whose statistics and ranges are then checked.")
    private List<String> names = new ArrayList<>();

    public List<String> names() {
        return ColumnList.parse(String.join(",", names));
    }
}
