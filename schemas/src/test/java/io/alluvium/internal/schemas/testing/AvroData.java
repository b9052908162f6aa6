package io.alluvium.internal.schemas.testing;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Schemas, records and their bytes, all made by Avro's own library. In JSON, single quotes stand for double ones. */
public final class AvroData {
    private AvroData() {}

    public static Schema parse(String json) {
        return new Schema.Parser().parse(json.replace('\'', '"'));
    }

    /** A record from fields like {@code id:long} or {@code tags:{'type':'array','items':'string'}}. */
    public static Schema schema(String... fields) {
        List<String> json = new ArrayList<>();
        for (String field : fields) {
            String type = field.substring(field.indexOf(':') + 1);
            json.add("{'name':'" + field.substring(0, field.indexOf(':')) + "','type':"
                    + (type.matches("\\w+") ? "'" + type + "'" : type) + "}");
        }
        return parse("{'type':'record','name':'Row','fields':" + json + "}");
    }

    public static String logical(String type, String name) {
        return "{'type':'" + type + "','logicalType':'" + name + "'}";
    }

    public static String decimal(int precision, int scale) {
        return "{'type':'bytes','logicalType':'decimal','precision':" + precision + ",'scale':" + scale + "}";
    }

    public static GenericRecord record(Schema schema, Object... values) {
        GenericRecord record = new GenericData.Record(schema);
        for (int field = 0; field < values.length; field++) {
            record.put(field, values[field]);
        }
        return record;
    }

    public static byte[] bare(Schema schema, Object... values) {
        return encode(schema, record(schema, values));
    }

    public static byte[] encode(Schema schema, Object datum) {
        return encode(schema, datum, false);
    }

    /** @param blocked whether arrays and maps come in blocks that state their size */
    public static byte[] encode(Schema schema, Object datum, boolean blocked) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Encoder encoder = blocked
                    ? new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(bytes, null)
                    : EncoderFactory.get().directBinaryEncoder(bytes, null);
            new GenericDatumWriter<>(schema).write(datum, encoder);
            encoder.flush();
            return bytes.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] container(Schema schema, String codec, Iterable<?> records) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.setCodec(codec.equals("xz") ? CodecFactory.xzCodec(0) : CodecFactory.fromString(codec));
            writer.create(schema, bytes);
            for (Object record : records) {
                writer.append(record);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
