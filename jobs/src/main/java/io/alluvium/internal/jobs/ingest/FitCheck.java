package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.decode.Decoding;
import io.alluvium.internal.jobs.decode.Recipe;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.jobs.decode.WholeRows;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.storage.TableLocation;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import java.util.List;

/** Checks that a pipeline's options suit a table, as it is or as it is about to be created. */
record FitCheck(Pipeline pipeline, TableSnapshot table) {
    void run(String topic) {
        table.checkWritable();
        Decoding decoding = pipeline.decoding();
        StructType declared = MessageDecoders.declaredSchema(
                decoding.decoderFor(table.partitioning(), table.primaryKey(), table.settings()));
        if (declared != null
                && declared.names().stream()
                        .allMatch(name -> table.schema().indexOf(name) < 0 && !decoding.names(name))) {
            throw new AlluviumException(
                    "--schema does not match the table " + table.table().location()
                            + ": it has none of the columns "
                            + String.join(", ", table.schema().names())
                            + ". Check the schema and the table's path.");
        }
        StructType decoded =
                new RowMaker(decoding, table, topic).make(List.of()).rows().schema();
        checkGrowth(Schemas.merge(table.schema(), decoded, table.settings().get(Settings.TYPE_WIDENING)));
        new WholeRows(decoding, table).checkOptions();
        TableLocation letters = pipeline.route()
                .deadLettersOf(topic)
                .orElseGet(() -> DeadLetters.locationOf(new Progress(table, pipeline.name())));
        Recipe.checkOwner(DeadLetters.check(Table.open(DeadLetters.forTopic(letters, topic))), topic, table);
    }

    private void checkGrowth(StructType grown) {
        Decoding decoding = pipeline.decoding();
        if (decoding.decoder().evolution()) {
            return;
        }
        if (grown.size() > table.schema().size()) {
            throw new UsageException("--kafka-columns would add columns to "
                    + table.table().location() + ", which --evolution off forbids. Leave one of them out.");
        }
        if (!decoding.filterOnly().isEmpty()) {
            throw new UsageException("With --evolution off, --where can use only the table's columns. Add "
                    + String.join(", ", decoding.filterOnly()) + " to --columns.");
        }
    }
}
