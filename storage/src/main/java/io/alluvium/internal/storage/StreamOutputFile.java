package io.alluvium.internal.storage;

import com.google.common.io.CountingOutputStream;
import java.io.OutputStream;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** An open stream, as Parquet's writers take it. */
public record StreamOutputFile(OutputStream stream) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSizeHint) {
        CountingOutputStream counting = new CountingOutputStream(stream);
        return new DelegatingPositionOutputStream(counting) {
            @Override
            public long getPos() {
                return counting.getCount();
            }
        };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return create(blockSizeHint);
    }

    @Override
    public boolean supportsBlockSize() {
        return false;
    }

    @Override
    public long defaultBlockSize() {
        return 0;
    }
}
