package io.alluvium.internal.schemas;

import io.alluvium.internal.schemas.changes.KeyFormat;
import io.alluvium.internal.schemas.registry.RegistrySettings;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How messages become rows.
 *
 * @param avroSchema the text of {@code --schema}
 * @param evolution whether messages may add columns
 * @param widening whether the table lets a column take a wider type
 * @param columns the top-level fields to keep; empty for all
 * @param reservedColumns columns that the caller fills: a message may not claim them, and decoded rows lack them
 * @param primaryKey the table's key, with which a tombstone becomes a delete; empty when rows are only appended
 */
public record DecoderSettings(
        MessageFormat format,
        KeyFormat keyFormat,
        @Nullable String avroSchema,
        @Nullable RegistrySettings registry,
        boolean evolution,
        boolean widening,
        List<String> columns,
        List<String> reservedColumns,
        List<String> primaryKey,
        @Nullable String sequenceBy)
        implements Serializable {
    public DecoderSettings {
        columns = List.copyOf(columns);
        reservedColumns = List.copyOf(reservedColumns);
        primaryKey = List.copyOf(primaryKey);
    }

    public static DecoderSettings of(MessageFormat format) {
        return new DecoderSettings(
                format, KeyFormat.AUTO, null, null, true, false, List.of(), List.of(), List.of(), null);
    }

    public DecoderSettings withKeyFormat(KeyFormat keys) {
        return new DecoderSettings(
                format,
                keys,
                avroSchema,
                registry,
                evolution,
                widening,
                columns,
                reservedColumns,
                primaryKey,
                sequenceBy);
    }

    public DecoderSettings withAvroSchema(@Nullable String text) {
        return new DecoderSettings(
                format,
                keyFormat,
                text,
                registry,
                evolution,
                widening,
                columns,
                reservedColumns,
                primaryKey,
                sequenceBy);
    }

    public DecoderSettings withRegistry(@Nullable RegistrySettings server) {
        return new DecoderSettings(
                format,
                keyFormat,
                avroSchema,
                server,
                evolution,
                widening,
                columns,
                reservedColumns,
                primaryKey,
                sequenceBy);
    }

    public DecoderSettings withEvolution(boolean on) {
        return new DecoderSettings(
                format,
                keyFormat,
                avroSchema,
                registry,
                on,
                widening,
                columns,
                reservedColumns,
                primaryKey,
                sequenceBy);
    }

    public DecoderSettings withWidening(boolean on) {
        return new DecoderSettings(
                format,
                keyFormat,
                avroSchema,
                registry,
                evolution,
                on,
                columns,
                reservedColumns,
                primaryKey,
                sequenceBy);
    }

    public DecoderSettings withColumns(List<String> names) {
        return new DecoderSettings(
                format,
                keyFormat,
                avroSchema,
                registry,
                evolution,
                widening,
                names,
                reservedColumns,
                primaryKey,
                sequenceBy);
    }

    public DecoderSettings withReservedColumns(List<String> names) {
        return new DecoderSettings(
                format, keyFormat, avroSchema, registry, evolution, widening, columns, names, primaryKey, sequenceBy);
    }

    public DecoderSettings withPrimaryKey(List<String> names) {
        return new DecoderSettings(
                format,
                keyFormat,
                avroSchema,
                registry,
                evolution,
                widening,
                columns,
                reservedColumns,
                names,
                sequenceBy);
    }

    public DecoderSettings withSequenceBy(@Nullable String column) {
        return new DecoderSettings(
                format,
                keyFormat,
                avroSchema,
                registry,
                evolution,
                widening,
                columns,
                reservedColumns,
                primaryKey,
                column);
    }
}
