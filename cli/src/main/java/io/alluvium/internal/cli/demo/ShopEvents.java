package io.alluvium.internal.cli.demo;

import io.alluvium.internal.columnar.vector.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Made-up visits to a web shop, as Avro messages. As in life, a few users, pages and countries make most of them. */
final class ShopEvents {
    static final String SCHEMA = """
            {"type": "record", "name": "ShopEvent", "fields": [
              {"name": "event_id", "type": "long"},
              {"name": "ts", "type": {"type": "long", "logicalType": "timestamp-micros"}},
              {"name": "user_id", "type": "long"},
              {"name": "country", "type": "string"},
              {"name": "device", "type": "string"},
              {"name": "action", "type": "string"},
              {"name": "page", "type": "string"},
              {"name": "load_millis", "type": "int"},
              {"name": "amount", "type": ["null",
                {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}]}
            ]}
            """;

    private static final List<String> COUNTRIES = List.of("US", "DE", "GB", "IN", "BR", "FR", "JP", "CA", "NL", "KE");
    private static final List<String> DEVICES = List.of("phone", "desktop", "tablet");
    private static final List<String> ACTIONS = List.of("view", "view", "view", "click", "click", "cart", "purchase");
    private static final int USERS = 50_000;
    private static final int PRODUCTS = 2_000;
    private static final long MICROS_APART = 2_000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final BinaryEncoder avro = EncoderFactory.get().binaryEncoder(bytes, null);
    private final long firstMicros;
    private long nextId;

    /** The last of that many events happens about now. */
    ShopEvents(long count) {
        firstMicros = Values.micros(Instant.now()) - count * MICROS_APART;
    }

    byte[] next() throws IOException {
        int user = skewed(USERS);
        int product = skewed(PRODUCTS);
        String action = ACTIONS.get(skewed(ACTIONS.size()));
        avro.writeLong(nextId);
        avro.writeLong(firstMicros + nextId++ * MICROS_APART + random.nextLong(MICROS_APART));
        avro.writeLong(100_000L + user);
        avro.writeString(COUNTRIES.get(user % (1 + user % 97 % COUNTRIES.size())));
        avro.writeString(DEVICES.get(user % 7 / 3));
        avro.writeString(action);
        avro.writeString("/products/" + product);
        avro.writeInt(40 + skewed(900));
        avro.writeIndex(action.equals("purchase") ? 1 : 0);
        if (action.equals("purchase")) {
            avro.writeBytes(BigInteger.valueOf(499 + product * 37L % 200 * 100).toByteArray());
        }
        avro.flush();
        byte[] message = bytes.toByteArray();
        bytes.reset();
        return message;
    }

    private int skewed(int bound) {
        double uniform = random.nextDouble();
        return (int) (uniform * uniform * bound);
    }
}
