package io.alluvium.internal.it.mirror;

import com.google.common.collect.Maps;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.alluvium.internal.cli.testing.Cli;
import io.alluvium.internal.it.harness.Connector;
import io.alluvium.internal.it.harness.MongoDb;
import io.alluvium.internal.it.harness.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.types.Binary;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's command, on a real MongoDB. */
class MongoMirrorIT {
    private static final String ORDER = """
            {_id: {$oid: '65f00000000000000000000%d'}, note: 'é', items: 1, big: {$numberLong: '9007199254740993'},
             weight: 1.5, paid: true, at: {$date: '1969-12-31T23:59:59.123Z'}, tags: ['a', 'b'],
             customer: {$oid: '65f0000000000000000000aa'}, photo: {$binary: {base64: 'AP8=', subType: '00'}},
             place: {city: 'Rome'}}
            """;

    @TempDir
    Path lake;

    @Test
    void everyTableEndsEqualToItsCollection() {
        try (MongoDb mongo = new MongoDb()) {
            MongoCollection<Document> orders = mongo.shop().getCollection("orders");
            MongoCollection<Document> codes = mongo.shop().getCollection("codes");
            MongoCollection<Document> counters = mongo.shop().getCollection("counters");
            orders.insertMany(List.of(order(1), order(2)));
            mongo.shop().runCommand(Document.parse(Manual.block("MongoDB", "javascript")));

            String prefix = Source.newPrefix();
            Map<String, String> settings = new HashMap<>(Manual.settings("MongoDB"));
            settings.putAll(Map.of("topic.prefix", prefix, "mongodb.connection.string", mongo.address()));
            try (Connector connector = new Connector(settings)) {
                connector.untilTopic("shop.orders");
                orders.insertMany(List.of(order(3), order(4), order(5)));
                orders.updateOne(id(1), Updates.combine(Updates.set("place.city", "Oslo"), Updates.unset("note")));
                orders.deleteOne(id(2));
                orders.replaceOne(id(3), new Document("weight", Double.NaN).append("gift", true));
                // On its defaults the connector would look the updated document up later, and might find none.
                orders.updateOne(id(4), Updates.inc("items", 1));
                orders.deleteOne(id(4));
                codes.insertMany(
                        List.of(new Document("_id", "1"), new Document("_id", "a\"b"), new Document("_id", "c")));
                codes.deleteMany(Filters.in("_id", "1", "a\"b"));
                counters.insertMany(
                        List.of(new Document("_id", 1), new Document("_id", 1L << 60), new Document("_id", 3)));
                counters.deleteMany(Filters.ne("_id", 3));
                mongo.shop().getCollection("done").insertOne(new Document());
                connector.untilTopic("shop.done");
            }

            Cli.run(Source.ingest("Start the job", prefix, "shop", lake), "--until-latest")
                    .succeeded();

            List.of(orders, codes, counters).forEach(this::assertMirrored);
        }
    }

    private void assertMirrored(MongoCollection<Document> collection) {
        String name = collection.getNamespace().getCollectionName();
        List<Map<String, Object>> documents = collection
                .find()
                .<Map<String, Object>>map(document -> Maps.transformValues(document, MongoMirrorIT::stored))
                .into(new ArrayList<>());
        List<Map<String, Object>> rows = Tables.rows(lake.resolve(name));
        List<String> fields = Stream.concat(documents.stream(), rows.stream())
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .toList();
        Cells.assertSame(name, fields, rows, documents);
    }

    private static Object stored(Object value) {
        if (value instanceof Document struct) {
            return List.copyOf(struct.values());
        }
        if (value instanceof Date date) {
            return date.toInstant();
        }
        if (value instanceof Binary binary) {
            return Base64.getEncoder().encodeToString(binary.getData());
        }
        return value instanceof ObjectId id ? id.toHexString() : value;
    }

    private static Document order(int number) {
        return Document.parse(ORDER.formatted(number));
    }

    private static Document id(int number) {
        return new Document("_id", order(number).get("_id"));
    }
}
