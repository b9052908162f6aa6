package io.alluvium.internal.schemas.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Cuts an object container into blocks, which any thread can then decompress. Avro's own reader does both on one
 * thread, allocates whatever a length claims, and takes a file that breaks off in a block for a complete one.
 */
public final class AvroContainer {
    private static final Pattern KEPT_KEYS =
            Pattern.compile("avro\\.(schema|codec)|org\\.apache\\.spark\\.\\w+|writer\\.date\\.proleptic");

    private final InputStream stream;
    private final BinaryDecoder numbers;
    private final int blockLimit;
    private final Map<String, String> metadata;
    private final BlockCodec codec;
    private final byte[] sync;

    /** Some records, still compressed. */
    public record Block(long records, byte[] compressed, BlockCodec codec) {
        public byte[] decompress(int limit) throws BadMessageException {
            return codec.decompress(compressed, limit);
        }
    }

    /** Reads the header. The stream stays the caller's to close. */
    public AvroContainer(InputStream source, int blockLimit) throws IOException, BadMessageException {
        this.blockLimit = blockLimit;
        stream = source.markSupported() ? source : new BufferedInputStream(source);
        numbers = DecoderFactory.get().directBinaryDecoder(stream, null);
        if (!startsAt(readExactly(DataFileConstants.MAGIC.length), 0, DataFileConstants.MAGIC.length)) {
            throw new BadMessageException("This is not an Avro container.");
        }
        metadata = readMetadata();
        codec = BlockCodec.named(metadata.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC));
        sync = readExactly(DataFileConstants.SYNC_SIZE);
    }

    public static boolean startsAt(byte[] bytes, int from, int to) {
        byte[] magic = DataFileConstants.MAGIC;
        return to - from >= magic.length
                && bytes[from] == magic[0]
                && Arrays.equals(bytes, from, from + magic.length, magic, 0, magic.length);
    }

    /** The schema of its records. */
    public AvroDeclaration writer() throws BadMessageException {
        return AvroDeclaration.of(AvroSchemas.parse(List.of(schemaText())));
    }

    public String schemaText() {
        return metadata.getOrDefault(DataFileConstants.SCHEMA, "");
    }

    /** The header's entries that say how to read the records: the schema, the codec and the writer's calendar. */
    public Map<String, String> metadata() {
        return metadata;
    }

    /** Returns null at the end. */
    public @Nullable Block nextBlock() throws IOException, BadMessageException {
        stream.mark(1);
        if (stream.read() < 0) {
            return null;
        }
        stream.reset();
        long records = readNumber();
        byte[] compressed = readBytes(blockLimit);
        if (records < 0 || !Arrays.equals(readExactly(sync.length), sync)) {
            throw damaged();
        }
        return new Block(records, compressed, codec);
    }

    private Map<String, String> readMetadata() throws IOException, BadMessageException {
        Map<String, String> kept = new HashMap<>();
        for (long count = readNumber(); count != 0; count = readNumber()) {
            if (count < 0) {
                readNumber();
            }
            for (long entry = 0; entry < Math.abs(count); entry++) {
                String key = new String(readBytes(Limits.MESSAGE_BYTES), UTF_8);
                byte[] value = readBytes(Limits.MESSAGE_BYTES);
                if (KEPT_KEYS.matcher(key).matches()) {
                    kept.put(key, new String(value, UTF_8));
                }
            }
        }
        return kept;
    }

    private long readNumber() throws IOException, BadMessageException {
        try {
            return numbers.readLong();
        } catch (EOFException e) {
            throw brokenOff();
        } catch (InvalidNumberEncodingException e) {
            throw damaged();
        }
    }

    private byte[] readBytes(int limit) throws IOException, BadMessageException {
        long length = readNumber();
        if (length < 0) {
            throw damaged();
        }
        if (length > limit) {
            throw BlockCodec.tooLarge(limit);
        }
        return readExactly((int) length);
    }

    private byte[] readExactly(int length) throws IOException, BadMessageException {
        byte[] bytes = stream.readNBytes(length);
        if (bytes.length < length) {
            throw brokenOff();
        }
        return bytes;
    }

    private static BadMessageException brokenOff() {
        return new BadMessageException("The Avro container breaks off.");
    }

    private static BadMessageException damaged() {
        return new BadMessageException("The Avro container is damaged.");
    }
}
