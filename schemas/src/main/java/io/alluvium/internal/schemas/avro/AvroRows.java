package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads each datum of one writer schema as a row. A datum that is not a record fills a single column. */
public final class AvroRows extends ValueReader {
    private final Schema writer;
    private final boolean fillsDefaults;
    private final Projection projection;
    private final GrowingRows batch;
    private final boolean mayRescue;
    private @Nullable StructVector boundTo;
    private @Nullable ValueReader reader;
    private @Nullable ValueReader rescuer;

    /** @param fillsDefaults whether the declared defaults stand in for fields that the writer lacks */
    public AvroRows(Schema writer, boolean fillsDefaults, Projection projection, GrowingRows batch) {
        this.writer = writer;
        this.fillsDefaults = fillsDefaults;
        this.projection = projection;
        this.batch = batch;
        mayRescue = batch.mismatches().mayBeWanted();
    }

    /** A record with one field, which is encoded just as that field's value is. */
    public static Schema asRecord(Schema value, String column) {
        return Schema.createRecord("Row", null, "io.alluvium", false, List.of(new Schema.Field(column, value)));
    }

    /** The record of the rows that data of this schema give. */
    public static Schema rowOf(Schema schema) {
        return isRecord(schema) ? AvroSchemas.branches(schema).get(0) : asRecord(schema, "value");
    }

    /** Whether data of this schema are records, if they are not null. */
    public static boolean isRecord(Schema schema) {
        List<Schema> branches = AvroSchemas.branches(schema);
        return branches.size() == 1 && branches.get(0).getType() == Schema.Type.RECORD;
    }

    @Override
    public void read(AvroInput input) throws BadMessageException {
        ValueReader rows = reader != null && boundTo == batch.rows() ? reader : admit();
        if (mayRescue) {
            readOrRescue(rows, input);
        } else {
            rows.read(input);
        }
    }

    /** Null if a row has yet to be read with the batch's present columns. It rescues nothing. */
    @Nullable
    ValueReader bound() {
        return boundTo == batch.rows() ? reader : null;
    }

    private void readOrRescue(ValueReader rows, AvroInput input) throws BadMessageException {
        int start = input.position();
        int size = batch.rows().size();
        try {
            rows.read(input);
        } catch (BadMessageException e) {
            if (!batch.mismatches().areWanted()) {
                throw e;
            }
            batch.dropFrom(size);
            input.seek(start);
            rescuer = rescuer == null ? bind(plan(true)) : rescuer;
            rescuer.read(input);
        }
    }

    /**
     * Adds the writer's columns to the batch, and returns a reader that is bound to it.
     *
     * @throws AlluviumException if the table cannot take them
     */
    public ValueReader admit() {
        Plan plan = plan(false);
        if (((StructType) plan.type()).size() == 0 && projection.equals(Projection.ALL)) {
            throw new AlluviumException(
                    "Record " + rowOf(writer).getFullName() + " has no field that can hold a value.");
        }
        batch.admit((StructType) plan.type());
        boundTo = batch.rows();
        rescuer = null;
        reader = bind(plan);
        return reader;
    }

    private Plan plan(boolean rescues) {
        return new Planner(batch, fillsDefaults, rescues).record(rowOf(writer), batch.root(), projection);
    }

    private ValueReader bind(Plan plan) {
        ValueReader rows = plan.bind(batch.rows());
        return writer.isUnion() && isRecord(writer) ? refusingNull(rows) : rows;
    }

    private ValueReader refusingNull(ValueReader rows) {
        ValueReader refusal = ValueReader.of(input -> {
            throw new BadMessageException("The record is null.");
        });
        return NestedReaders.unions(writer, refusal, branch -> rows);
    }
}
