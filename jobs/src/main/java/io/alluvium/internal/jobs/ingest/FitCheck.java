package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Spelling;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.decode.Decoding;
import io.alluvium.internal.jobs.decode.Recipe;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.deadletters.DeadLetters;
import io.alluvium.internal.table.predicate.RowFilter;
import io.alluvium.internal.table.progress.Progress;
import io.alluvium.internal.table.settings.Settings;
import io.alluvium.internal.table.storage.TableLocation;
import java.util.List;
import java.util.function.Consumer;

/** Checks that a pipeline's options suit a table, as it is or as it is about to be created. */
record FitCheck(Pipeline pipeline, TableSnapshot table, Consumer<String> notices) {
    void run(String topic) {
        table.checkWritable();
        Decoding decoding = pipeline.decoding();
        StructType declared = MessageDecoders.declaredSchema(
                decoding.decoderFor(table.partitioning(), table.primaryKey(), table.settings()));
        if (declared != null
                && declared.names().stream().allMatch(name -> table.schema().indexOf(name) < 0)) {
            throw new AlluviumException(
                    "--schema does not match the table " + table.table().location()
                            + ": it has none of the columns "
                            + String.join(", ", table.schema().names())
                            + ". Check the schema and the table's path.");
        }
        StructType decoded =
                new RowMaker(decoding, table).make(List.of()).rows().schema();
        checkGrowth(Schemas.merge(table.schema(), decoded, table.settings().get(Settings.TYPE_WIDENING)));
        if (table.version() >= 0 && (declared != null || decoding.filterOnly().isEmpty())) {
            checkNames(decoding, declared == null ? decoded : Schemas.merge(decoded, declared, true), notices);
        }
        TableLocation letters = pipeline.route()
                .deadLettersOf(topic)
                .orElseGet(() -> DeadLetters.locationOf(new Progress(table, pipeline.name())));
        Recipe.checkOwner(DeadLetters.check(Table.open(DeadLetters.forTopic(letters, topic))), topic, table);
    }

    /** Catches misspelt names in {@code --columns} and {@code --where}. */
    static void checkNames(Decoding decoding, StructType decoded, Consumer<String> notices) {
        StructType all = Schemas.merge(decoded, decoding.withAddedColumns(StructType.of()), false);
        if (decoding.where() != null) {
            RowFilter.parse(decoding.where(), all);
        }
        for (String column : decoding.decoder().columns()) {
            if (all.indexOf(column) < 0) {
                String unknown = "--columns names " + column + ", which ";
                if (decoding.decoder().avroSchema() != null) {
                    throw new UsageException(unknown + "--schema does not have." + Spelling.hint(column, all.names()));
                }
                notices.accept(unknown + "no message has had so far. It is added with its first value.");
            }
        }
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
