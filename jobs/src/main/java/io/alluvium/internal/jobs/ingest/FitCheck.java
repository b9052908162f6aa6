package io.alluvium.internal.jobs.ingest;

import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.decode.Decoding;
import io.alluvium.internal.jobs.decode.Recipe;
import io.alluvium.internal.jobs.decode.RowMaker;
import io.alluvium.internal.jobs.pipeline.Pipeline;
import io.alluvium.internal.schemas.MessageDecoder;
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
        StructType declared = MessageDecoder.declaredSchema(
                decoding.decoderFor(table.partitioning(), table.primaryKey(), table.settings()));
        if (declared != null
                && declared.names().stream()
                        .allMatch(name -> table.schema().indexOf(name) < 0 && !decoding.names(name))) {
            throw new AlluviumException(Problem.of(
                            "%s does not match the table %s: it has none of the columns %s.",
                            Option.SCHEMA,
                            table.table().location(),
                            String.join(", ", table.schema().names()))
                    .remedy("Check the schema and the table's path."));
        }
        StructType decoded = RowMaker.forIngest(decoding, table, topic, table.schema())
                .make(List.of())
                .rows()
                .schema();
        checkGrowth(Schemas.merge(table.schema(), decoded, table.settings().get(Settings.TYPE_WIDENING)));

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
        Option.Value off = Option.EVOLUTION.with("off");
        if (grown.size() > table.schema().size()) {
            throw new UsageException(Problem.of(
                            "%s would add columns to %s, which %s forbids.",
                            Option.KAFKA_COLUMNS, table.table().location(), off)
                    .remedy("Leave one of them out."));
        }
        if (!decoding.filterOnly().isEmpty()) {
            throw new UsageException(Problem.of("With %s, %s can use only the table's columns.", off, Option.WHERE)
                    .remedy("Add %s to %s.", String.join(", ", decoding.filterOnly()), Option.COLUMNS));
        }
    }
}
