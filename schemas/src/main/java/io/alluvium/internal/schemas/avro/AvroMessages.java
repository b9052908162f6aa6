package io.alluvium.internal.schemas.avro;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.JobException;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.registry.RegistryClient;
import io.alluvium.internal.schemas.registry.SchemaId;
import io.alluvium.internal.schemas.rows.Evolution;
import io.alluvium.internal.schemas.rows.GrowingRows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/** Takes the framing off a message, and hands each datum to the reader for the schema that it was written with. */
public final class AvroMessages {
    public static final String ENCODING = "Avro";

    private static final int SINGLE_OBJECT_PREFIX = 10;
    private static final int CACHED_READERS = 1000;

    private final AvroInput input = new AvroInput();
    private final AvroInputs inputs = new AvroInputs();
    private final GrowingRows batch;
    private final Function<Schema, ValueReader> readers;
    private final @Nullable RegistryClient registry;
    private final @Nullable ValueReader declared;
    private final boolean declaresBytes;
    private final long declaredFingerprint;
    private final Map<Lookup, ValueReader> registered = cache(CACHED_READERS);
    private final Map<String, ValueReader> embedded = cache(16);
    private String lastSubject = "";
    private @Nullable SchemaId lastId;
    private @Nullable ValueReader lastReader;

    private record Lookup(SchemaId id, String subject) {}

    public AvroMessages(
            @Nullable Schema declared,
            @Nullable RegistryClient registry,
            GrowingRows batch,
            Function<Schema, ValueReader> readers) {
        this.batch = batch;
        this.readers = readers;
        this.registry = registry;
        this.declared = declared == null ? null : readers.apply(declared);
        declaresBytes = declared != null && declared.getType() == Schema.Type.BYTES;
        declaredFingerprint = declared == null ? 0 : SchemaNormalization.parsingFingerprint64(declared);
    }

    public void read(Message.Part part) throws BadMessageException {
        if (registry != null && readRegistered(registry, part)) {
            return;
        }
        if (part.length() == 0) {
            throw new BadMessageException("The message is empty.");
        }
        if (declaresBytes && registry == null && part.schemaHeader() != null && declared != null) {
            readDatum(withoutLength(declared), part, 0);
        } else if (AvroContainer.startsAt(part.bytes(), part.offset(), part.end())) {
            readContainerOrBare(part);
        } else if (declared != null && isSingleObject(part) && fingerprint(part) == declaredFingerprint) {
            readDatum(declared, part, SINGLE_OBJECT_PREFIX);
        } else if (declared != null && registry == null) {
            try {
                readDatum(declared, part, 0);
            } catch (BadMessageException e) {
                throw hinted(e, part);
            }
        } else if (registry == null) {
            Problem unknown = Problem.of("Avro outside a container needs %s or %s.", Option.SCHEMA, Option.REGISTRY);
            throw hinted(new BadMessageException(unknown), part);
        } else {
            Problem unframed = Problem.of(
                            "The message lacks the Confluent framing that %s expects: a zero byte and a schema"
                                    + " id of 4 bytes.",
                            Option.REGISTRY)
                    .remedy("For bare Avro, give %s and no %s.", Option.SCHEMA, Option.REGISTRY);
            throw hinted(new BadMessageException(unframed), part);
        }
    }

    /** As {@link RowSource#readAll}, for messages that are framed like the last, and have its schema. */
    public boolean readAll(IntFunction<Message> messages, int count) throws BadMessageException {
        ValueReader reader = (registry == null ? declared : lastReader) instanceof AvroRows rows ? rows.bound() : null;
        if (reader == null || declaresBytes) {
            return false;
        }
        inputs.clear(count);
        for (int index = 0; index < count; index++) {
            Message.Part part = messages.apply(index).value();
            int prefix = registry == null ? barePrefix(part) : lastPrefix(part);
            if (prefix < 0
                    || part.length() == 0
                    || !inputs.add(part.bytes(), part.offset() + prefix, part.length() - prefix)) {
                return false;
            }
        }
        reader.readEach(inputs);
        return inputs.areAtEnd();
    }

    /** Zero, or a negative number if the part may have a framing. */
    private static int barePrefix(Message.Part part) {
        return AvroContainer.startsAt(part.bytes(), part.offset(), part.end()) || isSingleObject(part) ? -1 : 0;
    }

    /** The bytes before the datum if the part names the last registered schema, and otherwise a negative number. */
    private int lastPrefix(Message.Part part) {
        if (lastId == null || !part.subject().equals(lastSubject)) {
            return -1;
        }
        byte[] header = part.schemaHeader();
        if (header != null) {
            return lastId.startsAt(header, 0, header.length) ? 0 : -1;
        }
        return lastId.startsAt(part.bytes(), part.offset(), part.end()) ? lastId.length() : -1;
    }

    private boolean readRegistered(RegistryClient client, Message.Part part) throws BadMessageException {
        int prefix = lastPrefix(part);
        if (prefix < 0) {
            SchemaId id = SchemaId.of(part);
            if (id == null) {
                return false;
            }
            lastReader = readerFor(client, new Lookup(id, part.subject()));
            lastSubject = part.subject();
            lastId = id;
            prefix = part.schemaHeader() == null ? id.length() : 0;
        }
        try {
            readDatum(requireNonNull(lastReader), part, prefix);
        } catch (JobException refusedLogin) {
            throw refusedLogin;
        } catch (AlluviumException e) {
            throw new AlluviumException(e.problem().at("The table cannot take the registry's %s. ", lastId), e);
        }
        return true;
    }

    private ValueReader readerFor(RegistryClient client, Lookup lookup) throws BadMessageException {
        ValueReader reader = registered.get(lookup);
        if (reader == null) {
            Schema writer = AvroSchemas.parse(
                    client.fetch(lookup.id(), lookup.subject(), ENCODING).texts());
            reader = writer.getType() == Schema.Type.BYTES
                    ? withoutLength(readers.apply(writer))
                    : readers.apply(writer);
            registered.put(lookup, reader);
        }
        return reader;
    }

    /** For the schema {@code "bytes"}, a registry's serializer sends just the bytes, and not Avro's length before them. */
    private static ValueReader withoutLength(ValueReader reader) {
        return ValueReader.of(input -> {
            int length = input.remaining();
            byte[] datum = new byte[Integer.BYTES + 1 + length];
            int start = BinaryData.encodeInt(length, datum, 0);
            System.arraycopy(input.data(), input.take(length), datum, start, length);
            reader.read(new AvroInput().reset(datum, 0, start + length));
        });
    }

    private void readDatum(ValueReader reader, Message.Part part, int prefix) throws BadMessageException {
        reader.read(input.reset(part.bytes(), part.offset() + prefix, part.end()));
        input.requireEnd();
    }

    /** The four bytes that open a container are also a sound start for some records. */
    private void readContainerOrBare(Message.Part part) throws BadMessageException {
        try {
            readContainer(part);
        } catch (BadMessageException notContainer) {
            if (declared == null || registry != null) {
                throw notContainer;
            }
            batch.rollBack();
            try {
                readDatum(declared, part, 0);
            } catch (BadMessageException notBare) {
                throw notContainer;
            }
        }
    }

    private void readContainer(Message.Part part) throws BadMessageException {
        try {
            AvroContainer container = new AvroContainer(
                    new ByteArrayInputStream(part.bytes(), part.offset(), part.length()), Limits.MESSAGE_BYTES);
            ValueReader reader = embedded.get(container.schemaText());
            if (reader == null) {
                reader = readers.apply(container.writer().schema());
                embedded.put(container.schemaText(), reader);
            }
            readBlocks(container, reader);
        } catch (AlluviumException e) {
            // Nobody has vouched for a schema that comes inside a message.
            throw new BadMessageException(e.problem());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void readBlocks(AvroContainer container, ValueReader reader) throws IOException, BadMessageException {
        long bytes = 0;
        for (AvroContainer.Block block = container.nextBlock(); block != null; block = container.nextBlock()) {
            byte[] data = block.decompress(Limits.MESSAGE_BYTES);
            bytes += data.length;
            if (bytes > Limits.MESSAGE_BYTES) {
                throw BlockCodec.tooLarge(Limits.MESSAGE_BYTES);
            }
            batch.allow(data.length);
            input.reset(data, 0, data.length);
            for (long record = 0; record < block.records(); record++) {
                reader.read(input);
                if (record == 0) {
                    int width = Evolution.width(batch.rows().schema());
                    batch.spend(block.records(), Math.max(1, width));
                }
            }
            input.requireEnd();
        }
    }

    /** Names the framing that a message seems to have, which is only worth saying once it has failed. */
    private BadMessageException hinted(BadMessageException failure, Message.Part part) {
        if (isSingleObject(part)) {
            return failure.remedy(
                    "It starts like Avro's single-object encoding, of a schema with the fingerprint %x: give that"
                            + " schema as %s.",
                    fingerprint(part), Option.SCHEMA);
        }
        boolean framed = part.schemaHeader() != null || (part.bytes()[part.offset()] == 0 && part.length() > 5);
        return registry == null && framed ? failure.remedy(SchemaId.NEEDS_REGISTRY, Option.REGISTRY) : failure;
    }

    private static boolean isSingleObject(Message.Part part) {
        return part.length() >= SINGLE_OBJECT_PREFIX
                && part.bytes()[part.offset()] == (byte) 0xc3
                && part.bytes()[part.offset() + 1] == 1;
    }

    private static long fingerprint(Message.Part part) {
        return ByteBuffer.wrap(part.bytes()).order(ByteOrder.LITTLE_ENDIAN).getLong(part.offset() + 2);
    }

    private static <K> Map<K, ValueReader> cache(int size) {
        return CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumSize(size)
                .<K, ValueReader>build()
                .asMap();
    }
}
