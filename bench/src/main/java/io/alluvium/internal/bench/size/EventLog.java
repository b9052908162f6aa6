package io.alluvium.internal.bench.size;

import static io.alluvium.internal.bench.workload.Workload.skewed;
import static io.alluvium.internal.columnar.type.PrimitiveType.DOUBLE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.LONG;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Values;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A site's analytics events in order of arrival. 3,000 sessions of a dozen events on average are under way at a time.
 * Each event repeats what is known of its session and its user, as trackers send it, and adds a page and a timing.
 */
final class EventLog {
    private static final StructType SCHEMA = StructType.of(
            Field.nullable("event_id", LONG),
            Field.nullable("time", TIMESTAMP),
            Field.nullable("session_id", STRING),
            Field.nullable("user_id", LONG),
            Field.nullable("address", STRING),
            Field.nullable("country", STRING),
            Field.nullable("city", STRING),
            Field.nullable("system", STRING),
            Field.nullable("browser", STRING),
            Field.nullable("user_agent", STRING),
            Field.nullable("campaign", STRING),
            Field.nullable("kind", STRING),
            Field.nullable("page", STRING),
            Field.nullable("category", STRING),
            Field.nullable("price", DOUBLE),
            Field.nullable("status", INTEGER),
            Field.nullable("load_ms", INTEGER));

    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final List<String> SYSTEMS = List.of("Android", "iOS", "Windows", "macOS", "Linux");
    private static final List<String> BROWSERS = List.of("Chrome", "Safari", "Edge", "Firefox");
    private static final List<String> KINDS = List.of("view", "scroll", "click", "add_to_cart", "purchase");

    private final SplittableRandom random = new SplittableRandom(1);

    private record Session(
            String id,
            long user,
            String address,
            int city,
            int device,
            @Nullable String campaign) {}

    static StructVector generate(int count) {
        EventLog log = new EventLog();
        Session[] sessions = new Session[3000];
        Arrays.setAll(sessions, index -> log.session());
        StructVector rows = new StructVector(SCHEMA);
        for (int row = 0; row < count; row++) {
            int chosen = log.random.nextInt(sessions.length);
            Values.append(rows, log.event(row, sessions[chosen]));
            if (log.random.nextInt(12) == 0) {
                sessions[chosen] = log.session();
            }
        }
        return rows;
    }

    /** One time in ten a user is away from home, and as often on another device. */
    private Session session() {
        int user = skewed(random, 1_000_000);
        SplittableRandom habits = new SplittableRandom(user);
        SplittableRandom place = random.nextInt(10) == 0 ? random : habits;
        return new Session(
                new UUID(random.nextLong(), random.nextLong()).toString(),
                user,
                "10." + place.nextInt(256) + "." + place.nextInt(256) + "." + place.nextInt(256),
                skewed(place, 2000),
                skewed(random.nextInt(10) == 0 ? random : habits, 400),
                random.nextInt(3) == 0 ? "campaign-" + skewed(random, 100) : null);
    }

    private List<@Nullable Object> event(long id, Session session) {
        int product = skewed(random, 20_000);
        int kind = skewed(random, KINDS.size());
        String system = SYSTEMS.get(session.device % SYSTEMS.size());
        String browser = BROWSERS.get(session.device % BROWSERS.size());
        return Arrays.asList(
                id,
                START.plusMillis(id * 10 - random.nextInt(500)),
                session.id,
                session.user,
                session.address,
                "C" + (int) Math.sqrt(session.city),
                "City " + session.city,
                system,
                browser,
                "Mozilla/5.0 (" + system + ") " + browser + "/" + (140 - session.device / 20) + ".0",
                session.campaign,
                KINDS.get(kind),
                "/products/" + product,
                "category-" + product % 60,
                kind >= 3 ? (199 + product * 37 % 20_000) / 100.0 : null,
                random.nextInt(50) == 0 ? 404 : 200,
                (int) Math.exp(5.5 + 0.7 * random.nextGaussian()));
    }
}
