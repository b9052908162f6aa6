package io.alluvium.internal.deltalog.features;

import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import java.util.List;

/** Readers can ask which rows each commit changed, and get them with three more columns. */
public final class ChangeDataFeed extends SwitchedFeature {
    private static final List<String> OWN_COLUMNS = List.of("_change_type", "_commit_version", "_commit_timestamp");

    ChangeDataFeed() {
        super("changeDataFeed", "delta.enableChangeDataFeed", ANY_READER, 4);
    }

    @Override
    void check(TableChange change) {
        for (String name : isEnabledBy(change.metadata()) ? OWN_COLUMNS : List.<String>of()) {
            if (change.metadata().schema().indexOf(name) >= 0) {
                throw new AlluviumException(
                        Problem.of("The change data feed adds a column %s, so the table cannot have its own.", name)
                                .remedy("Leave the field out with %s.", Option.COLUMNS)
                                .remedy("To do without the feed, set %s=false.", property()));
            }
        }
    }
}
