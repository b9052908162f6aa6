package io.alluvium.flink.testing;

import java.time.Instant;
import org.apache.avro.Conversion;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecordBase;

/** Has the members of a generated class that Avro's runtime looks for. */
public final class Payment extends SpecificRecordBase {
    public static final Schema SCHEMA$ = SchemaBuilder.record(Payment.class.getName())
            .fields()
            .requiredString("id")
            .name("paid")
            .type(LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG)))
            .noDefault()
            .endRecord();

    private static final long serialVersionUID = 1;
    private static final Conversion<Instant> MILLIS = new TimeConversions.TimestampMillisConversion();
    private static final SpecificData MODEL$ = new SpecificData();

    static {
        MODEL$.addLogicalTypeConversion(MILLIS);
    }

    public CharSequence id;
    public Instant paid;

    @Override
    public SpecificData getSpecificData() {
        return MODEL$;
    }

    @Override
    public Schema getSchema() {
        return SCHEMA$;
    }

    @Override
    public Conversion<?> getConversion(int field) {
        return field == 0 ? null : MILLIS;
    }

    @Override
    public Object get(int field) {
        return field == 0 ? id : paid;
    }

    @Override
    public void put(int field, Object value) {
        if (field == 0) {
            id = (CharSequence) value;
        } else {
            paid = (Instant) value;
        }
    }
}
