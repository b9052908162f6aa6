package io.alluvium.internal.load;

import io.alluvium.internal.columnar.parquet.RowgroupFileReader;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.load.files.AvroFile;
import io.alluvium.internal.load.files.SourceFile;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageDecoders;
import io.alluvium.internal.schemas.avro.AvroBlockDecoder;
import io.alluvium.internal.schemas.avro.AvroSchemas;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.schemas.rows.Projection;
import io.alluvium.internal.table.TableDefinition;
import io.alluvium.internal.table.TableSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Finds the one schema that holds the table's rows and those of all files, before anything is written. */
final class LoadSchema {
    private final List<SourceFile> files;
    private final DecoderSettings settings;
    private final Evolution evolution;
    private final StructType declared;
    private final Set<String> notices = new LinkedHashSet<>();

    /** @param table without its derived columns; null if there is no table yet */
    LoadSchema(LoadRequest request, DecoderSettings given, @Nullable StructType table) {
        files = request.files();
        StructType base = MessageDecoders.create(given, table).rows().schema();
        // Files may widen one another's columns, though not the table's, which is checked after each.
        settings = given.withWidening(true).withEvolution(given.evolution() || base.size() == 0);
        evolution = new Evolution(settings.evolution(), true, settings.reservedColumns());
        Renaming renaming = Renaming.of(settings, base);
        StructType schema = base;
        for (SourceFile file : byFormerNames(files)) {
            try {
                schema = evolution.grow(base, Schemas.union(schema, withFile(base, schema, file, renaming)));
                Schemas.merge(table == null ? schema : table, schema, given.widening());
            } catch (IOException e) {
                throw file.unreadable(e);
            } catch (AlluviumException e) {
                throw file.named(e);
            }
        }
        TableSnapshot original = request.original();
        if (original != null) {
            StructType source = original.partitioning().sourceSchema(original.schema());
            noteCuts(source, renaming);
            schema = withColumns(schema, renaming.columns(source, source));
            Schemas.merge(table == null ? schema : table, schema, given.widening());
        }
        declared = schema.equals(base) ? base : inOrderOfMention(base, schema);
    }

    /** What the user should know of how the files' fields are stored. */
    List<String> notices() {
        return List.copyOf(notices);
    }

    /** @param jsonBytes how much of each JSON file to look at */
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

    /** A file that knows a field's former name comes after those that may use that name, and finds its column. */
    private static List<SourceFile> byFormerNames(List<SourceFile> files) {
        Map<SourceFile, Long> counts = new HashMap<>();
        for (SourceFile file : files) {
            if (file.format() == SourceFile.Format.AVRO) {
                try (AvroFile container = AvroFile.open(file)) {
                    counts.put(file, formerNames(container.schema(), new HashSet<>()));
                } catch (IOException e) {
                    throw file.unreadable(e);
                }
            }
        }
        return files.stream()
                .sorted(Comparator.comparingLong(file -> counts.getOrDefault(file, 0L)))
                .toList();
    }

    private static long formerNames(Schema schema, Set<String> seen) {
        long count = 0;
        for (Schema branch : AvroSchemas.branches(schema)) {
            Schema item = AvroSchemas.itemOf(branch);
            if (item != null) {
                count += formerNames(item, seen);
            } else if (branch.getType() == Schema.Type.RECORD && seen.add(branch.getFullName())) {
                for (Schema.Field field : branch.getFields()) {
                    count += field.aliases().size() + formerNames(field.schema(), seen);
                }
            }
        }
        return count;
    }

    /** A file is held against the table alone where it can be, so that the files before it do not decide its units. */
    private StructType withFile(StructType base, StructType soFar, SourceFile file, Renaming renaming)
            throws IOException {
        if (file.format() == SourceFile.Format.AVRO) {
            try (AvroFile container = AvroFile.open(file)) {
                StructType known = formerNames(container.schema(), new HashSet<>()) == 0 ? base : soFar;
                AvroBlockDecoder decoder = new AvroBlockDecoder(container.schema(), settings, known);
                notices.addAll(decoder.takeNotices());
                return decoder.rows().schema();
            }
        }
        if (file.format() == SourceFile.Format.PARQUET) {
            try (RowgroupFileReader parquet = file.openParquet()) {
                checkDistinctNames(new Projection(settings.columns()).of(parquet.schema()));
                noteCuts(parquet.schema(), renaming);
                return withColumns(base, renaming.columns(parquet.typedSchema(), parquet.schema()));
            }
        }
        return base;
    }

    private void noteCuts(StructType source, Renaming renaming) {
        for (Field field : source.fields()) {
            String column = renaming.column(field.name(), source);
            if (renaming.conversion(field, column).filter(DeclaredType::cuts).isPresent()) {
                notices.add("Field " + column
                        + " is declared a timestamp, which ends at microseconds. Any finer digits are dropped.");
            } else if (field.type() instanceof StructType struct) {
                noteCuts(struct, renaming.inside(column));
            }
        }
    }

    private StructType withColumns(StructType schema, StructType columns) {
        StructType kept = new Projection(settings.columns()).of(columns);
        checkDistinctNames(kept);
        return evolution.grow(schema, Schemas.inUnitsOf(schema, TableDefinition.nullable(kept)));
    }

    /** A column keeps its place although the first file has only nulls for it, and so no type. */
    private StructType inOrderOfMention(StructType base, StructType schema) {
        Mentions all = Mentions.of(base, new Renaming(null, base));
        Renaming renaming = Renaming.of(settings, schema);
        for (SourceFile file : files) {
            try {
                if (file.format() != SourceFile.Format.JSON) {
                    all.addAll(Mentions.of(file, renaming));
                }
            } catch (IOException e) {
                throw file.unreadable(e);
            }
        }
        return all.order(schema);
    }
}
