package io.alluvium.internal.storage.testing;

import io.alluvium.internal.storage.testing.FaultyStorage.Call;
import java.io.IOException;
import java.io.OutputStream;

/** A file that is being written to {@link FaultyStorage}. */
final class InterceptedOutput extends OutputStream {
    private final OutputStream real;
    private final FaultyStorage.Gate gate;

    InterceptedOutput(OutputStream real, FaultyStorage.Gate gate) {
        this.real = real;
        this.gate = gate;
    }

    @Override
    public void write(int value) throws IOException {
        real.write(value);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        gate.pass(Call.WRITE, () -> real.write(bytes, from, length));
    }

    @Override
    public void close() throws IOException {
        gate.pass(Call.CLOSE, real::close);
    }
}
