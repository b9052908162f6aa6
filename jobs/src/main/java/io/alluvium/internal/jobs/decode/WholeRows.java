package io.alluvium.internal.jobs.decode;

import io.alluvium.internal.table.TableSnapshot;

public record WholeRows(Decoding decoding, TableSnapshot table) {
    public void checkOptions() {
        new SuppliedColumns(decoding, table).checkOptions();
    }

    public boolean dependOnSchema() {
        return new SuppliedColumns(decoding, table).dependOnSchema();
    }

    public boolean checkSchema(Sample sample, String topic) {
        return new SuppliedColumns(decoding, table).checkSchema(sample, topic);
    }
}
