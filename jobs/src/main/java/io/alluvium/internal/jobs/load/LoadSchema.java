package io.alluvium.internal.jobs.load;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.jobs.files.AvroFile;
import io.alluvium.internal.jobs.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.avro.AvroBlockDecoder;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the one schema that holds the table's rows and those of all files, before anything is written. */
final class LoadSchema {
    private final List<SourceFile> files;
    private final DecoderSettings settings;
    private final StructType declared;

    /** @param table without its derived columns; null if there is no table yet */
    LoadSchema(LoadRequest request, DecoderSettings given, @Nullable StructType table) {
        files = request.files();
        StructType schema = MessageDecoders.create(given, table).rows().schema();
        // Files may widen one another's columns, though not the table's, which is checked after each.
        settings = given.withWidening(true).withEvolution(given.evolution() || schema.size() == 0);
        for (SourceFile file : files) {
            try {
                schema = withFile(schema, file);
                Schemas.merge(table == null ? schema : table, schema, given.widening());
            } catch (IOException e) {
                throw file.unreadable(e);
            } catch (AlluviumException e) {
                throw file.named(e);
            }
        }
        TableSnapshot original = request.original();
        if (original != null) {
            schema = withColumns(schema, original.partitioning().sourceSchema(original.schema()));
            Schemas.merge(table == null ? schema : table, schema, given.widening());
        }
        declared = schema;
    }

    /** @param jsonBytes how much of the JSON to look at */
    StructType infer(long jsonBytes) {
        List<SourceFile> json = files.stream()
                .filter(file -> file.format() == SourceFile.Format.JSON)
                .toList();
        try (JsonSample sample = new JsonSample(json, settings.evolution() ? jsonBytes : 0)) {
            StructType inFiles = MessageDecoders.schemaForAll(settings, declared, () -> sample);
            return MessageDecoders.schemaForAll(
                    settings, inFiles, files.stream().map(FolderColumns::asJson).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Throws if the schema lacks a column that the user has asked for, or has none. */
    void checkComplete(StructType schema) {
        if (schema.size() == 0) {
            files.stream()
                    .filter(file -> file.format() == SourceFile.Format.JSON)
                    .forEach(JsonBatches::checkSyntax);
        }
        for (String column : settings.columns()) {
            if (schema.indexOf(column) < 0) {
                throw new UsageException("--columns names " + column + ", but no file has a value for it.");
            }
        }
        if (schema.size() == 0) {
            throw new AlluviumException("The files hold no value from which to make a column. Give --schema.");
        }
    }

    /** Else two fields would be matched with one column, and one of them lost. */
    private static void checkDistinctNames(DataType type) {
        if (type instanceof StructType struct) {
            Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            for (Field field : struct.fields()) {
                if (!names.add(field.name())) {
                    throw new AlluviumException("Two fields are named " + field.name()
                            + ", since column names ignore letter case. Rename one.");
                }
                checkDistinctNames(field.type());
            }
        } else if (type instanceof ArrayType array) {
            checkDistinctNames(array.element());
        } else if (type instanceof MapType map) {
            checkDistinctNames(map.entry());
        }
    }

    private StructType withFile(StructType schema, SourceFile file) throws IOException {
        if (file.format() == SourceFile.Format.AVRO) {
            try (AvroFile container = AvroFile.open(file)) {
                return new AvroBlockDecoder(container.schema(), settings, schema)
                        .rows()
                        .schema();
            }
        }
        if (file.format() == SourceFile.Format.PARQUET) {
            try (RowgroupFileReader parquet = file.openParquet()) {
                return withColumns(schema, parquet.schema());
            }
        }
        return schema;
    }

    private StructType withColumns(StructType schema, StructType columns) {
        StructType kept = new Projection(settings.columns()).of(columns);
        checkDistinctNames(kept);
        return new Evolution(settings.evolution(), true, settings.reservedColumns())
                .grow(schema, TableDefinition.nullable(kept));
    }
}
