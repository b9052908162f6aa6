package io.alluvium.internal.load;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Phrase;
import io.alluvium.internal.errors.ShellWords;
import io.alluvium.internal.load.sources.Source;
import io.alluvium.internal.schemas.rows.Place;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.rows.Mentions;
import io.alluvium.internal.table.rows.WholeRows;
import io.alluvium.internal.table.settings.ColumnList;
import java.util.List;
import java.util.stream.Stream;

/** Tells {@link WholeRows} which columns each source of a load supplies, and names the ways out. */
record MergeCheck(LoadRequest request, List<Source> sources) {
    /** Whether a merge into this version has anything to erase. */
    static boolean matters(TableSnapshot table) {
        return !table.primaryKey().isEmpty() && table.liveRows() > 0;
    }

    void check(TableSnapshot table) {
        if (!matters(table)) {
            return;
        }
        List<String> chosen = request.decoding().columns();
        if (!chosen.isEmpty()) {
            check(table, Mentions.of(chosen), Phrase.of("%s leaves out", Option.COLUMNS), "Name %s there too");
        }
        StructType columns = table.partitioning().sourceSchema(table.schema());
        Place top = Place.root(request.decoding().declaration(), columns);
        String cure = request.original() == null ? "Add %s to the file" : "Load from a table that has %s";
        for (Source source : sources) {
            Phrase culprit = source.contents().hasSchema()
                    ? Phrase.of("%s lacks", source.name())
                    : Phrase.of("No record of %s has", source.name());
            check(table, source.mentions(top), culprit, cure);
        }
    }

    private void check(TableSnapshot table, Mentions supplied, Phrase culprit, String cure) {
        new WholeRows(table, request.allowedMissing()).omission(supplied).ifPresent(lost -> {
            boolean one = lost.paths().size() == 1;
            String allowed = ColumnList.format(Stream.concat(request.allowedMissing().stream(), lost.names().stream())
                    .toList());
            throw new AlluviumException(lost.by(Phrase.of("%s the column%s", culprit, one ? "" : "s"))
                    .remedy(
                            "Nothing was loaded. %s, or to erase the values, give: %s",
                            cure.formatted(one ? "it" : "them"), Option.ALLOW_MISSING.with(ShellWords.quote(allowed))));
        });
    }
}
