package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Ints;
import io.alluvium.internal.errors.AlluviumException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * An open file, of which many ranges are read in turns. It tells storage that fails, which may pass, from bytes that
 * make no sense, which will not: a range throws the first as {@code UncheckedIOException}, past every parser.
 */
final class FileSource implements Closeable {
    private static final int BUFFER_BYTES = 32 << 10;
    private static final int REMOTE_BUFFER_BYTES = 4 << 20;

    private final String name;
    private final long length;
    private final int segmentBufferBytes;
    private final SeekableInputStream stream;

    /** Work on the file's bytes. */
    interface Parsing<T> {
        T run() throws IOException;
    }

    FileSource(InputFile file) throws IOException {
        name = file.toString();
        length = file.getLength();
        segmentBufferBytes = file instanceof RemoteFile ? REMOTE_BUFFER_BYTES : BUFFER_BYTES;
        stream = file.newStream();
    }

    long length() {
        return length;
    }

    InputStream range(long start, long bytes) {
        return range(start, bytes, BUFFER_BYTES);
    }

    /** A range that will be read to its end, in turns with others. */
    InputStream segment(long start, long bytes) {
        return range(start, bytes, segmentBufferBytes);
    }

    private InputStream range(long start, long bytes, int bufferBytes) {
        checkState(start >= 0 && bytes >= 0 && start <= length - bytes, "its metadata point outside it");
        return new BufferedInputStream(new Range(start, start + bytes), (int) Math.min(bytes + 1, bufferBytes));
    }

    /** Runs work that reads ranges. Whatever goes wrong in it, but for the storage, is damage to the file. */
    <T> T parse(Parsing<T> work) throws IOException {
        try {
            return work.run();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (AlluviumException e) {
            throw e;
        } catch (IllegalStateException e) {
            throw new DamagedFileException(name, String.valueOf(e.getMessage()), e);
        } catch (IOException | RuntimeException e) {
            throw new DamagedFileException(name, "its contents cannot be decoded", e);
        }
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }

    @Override
    public String toString() {
        return name;
    }

    private final class Range extends InputStream {
        private long position;
        private final long end;

        Range(long position, long end) {
            this.position = position;
            this.end = end;
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int from, int wanted) {
            if (position == end) {
                return -1;
            }
            int count = (int) Math.min(wanted, end - position);
            try {
                stream.seek(position);
                stream.readFully(target, from, count);
            } catch (EOFException e) {
                throw new IllegalStateException("it is shorter than the " + length + " bytes expected", e);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            position += count;
            return count;
        }

        @Override
        public int available() {
            return Ints.saturatedCast(end - position);
        }
    }
}
