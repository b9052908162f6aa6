package io.alluvium.internal.jobs.decode;

import com.google.common.collect.Streams;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.errors.UsageException;
import io.alluvium.internal.expressions.SqlPredicate;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.MessageFormats;
import io.alluvium.internal.table.PrimaryKey;
import io.alluvium.internal.table.TableSnapshot;
import io.alluvium.internal.table.partition.Partitioning;
import io.alluvium.internal.table.rows.Mentions;
import io.alluvium.internal.table.rows.Shaping;
import io.alluvium.internal.table.settings.Settings;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a user wants messages turned into rows.
 *
 * @param decoder without what depends on the table
 */
public record Decoding(DecoderSettings decoder, @Nullable String where, boolean kafkaColumns) implements Serializable {
    public DecoderSettings decoderFor(TableSnapshot table) {
        return decoderFor(table.partitioning(), table.primaryKey(), table.settings());
    }

    /** The decoder's settings for a table of this kind. */
    public DecoderSettings decoderFor(Partitioning partitioning, PrimaryKey key, Settings settings) {
        if (decoder.format().holdsChanges() && key.isEmpty()) {
            throw new UsageException(Problem.of(
                            "%s holds updates and deletes, so its table needs a key.",
                            Option.FORMAT.with(decoder.format()))
                    .remedy(
                            "Give %s when the table is created, or keep the events as they are with %s.",
                            Option.PRIMARY_KEY, Option.FORMAT.with(MessageFormats.plain(decoder.format()))));
        }
        return decoder.withWidening(settings.get(Settings.TYPE_WIDENING))
                .withPrimaryKey(key.columns())
                .withSequenceBy(key.sequenceBy())
                .withColumns(Streams.concat(decoder.columns().stream(), filterOnly().stream())
                        .toList())
                .withReservedColumns(Streams.concat(partitioning.derivedNames().stream(), addedColumns())
                        .toList());
    }

    /** The columns that a table gets from decoded rows of this schema. */
    public StructType storedSchema(StructType decoded) {
        return Mentions.of(filterOnly()).others(withAddedColumns(decoded));
    }

    /** The columns that the filter sees. */
    public StructType withAddedColumns(StructType decoded) {
        return kafkaColumns ? KafkaColumns.addTo(decoded) : decoded;
    }

    /** The fields that {@code --where} needs although {@code --columns} leaves them out. */
    public List<String> filterOnly() {
        if (where == null || decoder.columns().isEmpty()) {
            return List.of();
        }
        return SqlPredicate.parse(where).columns().stream()
                .filter(name -> Stream.concat(decoder.columns().stream(), addedColumns())
                        .noneMatch(name::equalsIgnoreCase))
                .toList();
    }

    Shaping shaping() {
        return where == null ? Shaping.NONE : Shaping.filtering(SqlPredicate.parse(where), filterOnly());
    }

    /** Whether {@code --columns} or {@code --where} names this field. */
    public boolean names(String field) {
        return decoder.columns().stream().anyMatch(field::equalsIgnoreCase)
                || (where != null && SqlPredicate.parse(where).columns().contains(field));
    }

    private Stream<String> addedColumns() {
        return kafkaColumns ? KafkaColumns.SCHEMA.names().stream() : Stream.empty();
    }
}
