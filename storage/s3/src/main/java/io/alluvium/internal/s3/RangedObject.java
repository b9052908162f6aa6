package io.alluvium.internal.s3;

import com.google.common.primitives.Ints;
import io.alluvium.internal.columnar.parquet.RemoteFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.SeekableInputStream;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * An object that is read in ranges. One request brings its length and its end, which is the footer of a large file and
 * all of a small one. Beyond that a stream holds one window, which doubles while it is read straight on.
 */
final class RangedObject implements RemoteFile {
    private static final int SMALLEST_RANGE = 512 << 10;
    private static final int LARGEST_RANGE = 8 << 20;
    private static final int UNSATISFIABLE = 416;

    private final Bucket bucket;
    private final String key;
    private final Window tail;

    private record Window(long start, byte[] bytes) {
        static final Window EMPTY = new Window(0, new byte[0]);

        long end() {
            return start + bytes.length;
        }

        boolean holds(long position) {
            return position >= start && position < end();
        }
    }

    private RangedObject(Bucket bucket, String key, Window tail) {
        this.bucket = bucket;
        this.key = key;
        this.tail = tail;
    }

    static RangedObject open(Bucket bucket, String key) throws IOException {
        return new RangedObject(bucket, key, fetch(bucket, key, "bytes=-" + SMALLEST_RANGE));
    }

    @Override
    public long getLength() {
        return tail.end();
    }

    @Override
    public SeekableInputStream newStream() {
        Cursor cursor = new Cursor();
        return new DelegatingSeekableInputStream(cursor) {
            @Override
            public long getPos() {
                return cursor.position;
            }

            /** A gzip stream asks this to tell whether another member follows. */
            @Override
            public int available() {
                return Ints.saturatedCast(Math.max(0, getLength() - cursor.position));
            }

            @Override
            public void seek(long position) {
                cursor.position = position;
            }
        };
    }

    @Override
    public String toString() {
        return bucket.uri(key);
    }

    private static Window fetch(Bucket bucket, String key, String range) throws IOException {
        return bucket.request("GetObject", key, s3 -> {
            try {
                return window(s3.getObjectAsBytes(
                        get -> get.bucket(bucket.name()).key(key).range(range)));
            } catch (S3Exception e) {
                // An empty object has no range at all.
                if (e.statusCode() == UNSATISFIABLE) {
                    return Window.EMPTY;
                }
                throw e;
            }
        });
    }

    /** The header reads "bytes 10-19/20", and is absent where the whole object is sent. */
    private static Window window(ResponseBytes<GetObjectResponse> answer) {
        String range = answer.response().contentRange();
        byte[] bytes = answer.asByteArrayUnsafe();
        return range == null || bytes.length == 0
                ? new Window(0, bytes)
                : new Window(Long.parseLong(range.substring(range.indexOf(' ') + 1, range.indexOf('-'))), bytes);
    }

    private final class Cursor extends InputStream {
        private long position;
        private Window window = Window.EMPTY;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int from, int wanted) throws IOException {
            Objects.checkFromIndexSize(from, wanted, target.length);
            if (wanted == 0) {
                return 0;
            }
            Window source = position >= tail.start() ? tail : windowFor(wanted);
            if (!source.holds(position)) {
                return -1;
            }
            int count = (int) Math.min(wanted, source.end() - position);
            System.arraycopy(source.bytes(), (int) (position - source.start()), target, from, count);
            position += count;
            return count;
        }

        private Window windowFor(int wanted) throws IOException {
            if (!window.holds(position)) {
                long ahead = position == window.end() ? 2L * window.bytes().length : 0;
                long size = Math.min(LARGEST_RANGE, Math.max(SMALLEST_RANGE, Math.max(wanted, ahead)));
                window = fetch(bucket, key, "bytes=" + position + "-" + (Math.min(position + size, tail.start()) - 1));
            }
            return window;
        }
    }
}
