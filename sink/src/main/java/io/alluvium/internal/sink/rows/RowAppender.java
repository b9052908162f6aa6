package io.alluvium.internal.sink.rows;

import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.sink.rows.Appenders.Appender;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/** Appends whole rows, nested ones too. It trusts no NOT NULL: a delete may hold nothing but its key. */
final class RowAppender implements RowFormat.Batch<RowData> {
    private final List<LogicalType> types;
    private final StructVector rows;
    private final Appender[] fields;

    RowAppender(LogicalType type, StructVector rows) {
        this.rows = rows;
        types = type.getChildren();
        fields = new Appender[types.size()];
        Arrays.setAll(fields, field -> Appenders.of(types.get(field), rows.child(field)));
    }

    @Override
    public void append(RowData row) throws BadMessageException {
        if (row.getArity() != fields.length) {
            throw new BadMessageException(
                    "The row has " + row.getArity() + " fields, but its type has " + fields.length + ".");
        }
        for (int field = 0; field < fields.length; field++) {
            try {
                if (row.isNullAt(field)) {
                    rows.child(field).appendNull();
                } else {
                    fields[field].append(row, field);
                }
            } catch (BadMessageException e) {
                throw e.within(rows.schema().field(field).name());
            } catch (ClassCastException e) {
                throw new BadMessageException("The value is not of the class that RowData prescribes for "
                                + types.get(field).asSummaryString() + ": " + e.getMessage() + ".")
                        .within(rows.schema().field(field).name());
            }
        }
        rows.endRow();
    }

    @Override
    public StructVector rows() {
        return rows;
    }
}
