package io.alluvium.internal.storage.testing;

import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import java.io.IOException;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** A file that is being read from {@link FaultyStorage}. */
record InterceptedFile(InputFile real, FaultyStorage.Gate gate) implements InputFile {
    @Override
    public long getLength() throws IOException {
        return real.getLength();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
        SeekableInputStream stream = real.newStream();
        return new DelegatingSeekableInputStream(stream) {
            @Override
            public long getPos() throws IOException {
                return stream.getPos();
            }

            @Override
            public void seek(long position) throws IOException {
                stream.seek(position);
            }

            @Override
            public void readFully(byte[] bytes) throws IOException {
                readFully(bytes, 0, bytes.length);
            }

            @Override
            public void readFully(byte[] bytes, int from, int length) throws IOException {
                gate.pass(Call.READ_RANGE, () -> stream.readFully(bytes, from, length));
            }
        };
    }

    @Override
    public String toString() {
        return real.toString();
    }
}
