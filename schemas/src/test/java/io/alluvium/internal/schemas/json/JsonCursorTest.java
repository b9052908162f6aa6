package io.alluvium.internal.schemas.json;

import static io.alluvium.internal.schemas.testing.Decoding.JSON;
import static io.alluvium.internal.schemas.testing.Decoding.typed;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Lists;
import io.alluvium.internal.columnar.vector.BytesVector;
import io.alluvium.internal.columnar.vector.IntVector;
import io.alluvium.internal.columnar.vector.ListVector;
import io.alluvium.internal.columnar.vector.LongVector;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.schemas.DecoderSettings;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Rescue;
import io.alluvium.internal.schemas.testing.Decoding;
import io.alluvium.internal.schemas.testing.RandomJson;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/** The cursor against Jackson alone. For a long run, give {@code -Djson.seeds=5000}. */
class JsonCursorTest {
    private static final int SEEDS = Integer.getInteger("json.seeds", 24);
    private static final int MESSAGES = 400;

    static final Schema SCHEMA = new Schema.Parser().parse("""
            {'type':'record','name':'Row','fields':[
              {'name':'id','type':'long'},
              {'name':'count','type':['null','int']},
              {'name':'a_name_that_is_longer_than_four_words','type':'string','default':'none'},
              {'name':'on','type':'boolean'},
              {'name':'ratio','type':'double'},
              {'name':'share','type':'float'},
              {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}},
              {'name':'day','type':{'type':'int','logicalType':'date'}},
              {'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},
              {'name':'local','type':{'type':'long','logicalType':'local-timestamp-micros'}},
              {'name':'blob','type':'bytes'},
              {'name':'either','type':['null','long','string']},
              {'name':'tags','type':{'type':'map','values':['null','string']}},
              {'name':'user','type':['null',{'type':'record','name':'User','fields':[
                {'name':'name','type':'string'},
                {'name':'scores','type':{'type':'array','items':'int'}}]}]},
              {'name':'friends','type':{'type':'array','items':'User'}}]}
            """.replace('\'', '"'));

    private static final DecoderSettings DECLARED = JSON.withSchema(SCHEMA.toString());

    static final List<DecoderSettings> SETTINGS = List.of(
            DECLARED,
            JSON.withWidening(true),
            DECLARED.withRescue(Rescue.ALL).notingAbsences(true),
            DECLARED.withColumns(List.of("id", "friends")),
            typed(JSON, "at=epoch_millis", "local=timestamp_ntz", "on=boolean", "user=json", "price=decimal(9,2)"),
            typed(DECLARED, "id=string", "friends=json", "count=double", "tags=map<string,string>"));

    @Test
    void itGivesTheRowsAndTheErrorsThatJacksonDoes() {
        int accepted = 0;
        int scanned = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            DecoderSettings settings = SETTINGS.get(seed % SETTINGS.size());
            boolean connect = seed / SETTINGS.size() % 2 == 1;
            Reading quick = new Reading(settings, settings.newBatch(null), connect, true);
            Reading plain = new Reading(settings, settings.newBatch(null), connect, false);
            RandomJson json = new RandomJson(seed);
            for (int message = 0; message < MESSAGES; message++) {
                byte[] text = json.perhapsDamaged(json.rows(SCHEMA));
                assertThat(quick.outcomeOf(text))
                        .as(() -> new String(text, StandardCharsets.UTF_8))
                        .isEqualTo(plain.outcomeOf(text));
            }
            accepted += quick.accepted;
            scanned += quick.scanned;
        }
        assertThat(accepted).isBetween(SEEDS * MESSAGES / 3, SEEDS * MESSAGES * 9 / 10);
        assertThat(scanned).as("those that the cursor has not left to Jackson").isGreaterThan(accepted * 3 / 4);
    }

    @Test
    void itPassesNoObjectThatJacksonRefuses() throws IOException, BadMessageException {
        int passed = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            RandomJson json = new RandomJson(seed);
            for (int message = 0; message < MESSAGES; message++) {
                byte[] text = json.perhapsDamaged(json.rows(SCHEMA));
                if (JsonText.isUsualObject(text, 0, text.length)) {
                    passed++;
                    try (JsonParser parser = JsonText.parser(text, 0, text.length)) {
                        assertThat(parser.nextToken()).isEqualTo(JsonToken.START_OBJECT);
                        assertThat(parser.skipChildren().nextToken()).isNull();
                    }
                }
            }
        }
        assertThat(passed).isBetween(SEEDS * MESSAGES / 4, SEEDS * MESSAGES * 9 / 10);
    }

    @Test
    void aMessageThatIsReadTwiceMayStillHaveAllItsValues() {
        String elements = "{},".repeat(Limits.FREE_VALUES / 120);
        String fields =
                IntStream.range(0, 100).mapToObj(index -> "'f" + index + "':1").collect(joining(","));
        Decoding decoding = Decoding.of(JSON, null).accept("{'list':[{" + fields + "}],'last':1.5}");

        decoding.accept("{'list':[" + elements + "{}],'last':Infinity}");

        assertThat(decoding.decoder().rows().size()).isEqualTo(2);
    }

    private static final class Reading extends JsonRows {
        private final GrowingRows batch;
        private final boolean scans;
        private boolean lastScanned;
        int accepted;
        int scanned;

        Reading(DecoderSettings settings, GrowingRows batch, boolean connect, boolean scans) {
            super(settings.declaration(), batch.projection(), batch, connect);
            this.batch = batch;
            this.scans = scans;
            batch.declared().addColumns(batch, batch.projection());
        }

        @Override
        boolean scan(ObjectReader reader, byte[] bytes, int from, int to, int before) {
            lastScanned = scans && super.scan(reader, bytes, from, to, before);
            return lastScanned;
        }

        String outcomeOf(byte[] text) {
            Message.Part value = Decoding.message(text).value();
            batch.clear();
            batch.begin(text.length);
            try {
                read(value.bytes(), value.offset(), value.end());
            } catch (BadMessageException e) {
                batch.rollBack();
                return e.problem() + "\n" + e.withoutValues();
            }
            accepted++;
            scanned += lastScanned ? 1 : 0;
            Decoding.assertWhole(batch.rows());
            return List.of(
                            batch.rows().schema(),
                            contents(batch.rows()),
                            batch.mismatches().list().stream()
                                    .map(found -> found.path() + found.json())
                                    .toList(),
                            batch.absences().drain(),
                            batch.drainNotices(),
                            batch.allowance())
                    .toString();
        }
    }

    /** Bit for bit. */
    static String contents(Vector vector) {
        IntStream rows = IntStream.range(0, vector.size());
        if (vector instanceof StructVector struct) {
            return vector.nulls() + "" + Lists.transform(struct.children(), JsonCursorTest::contents);
        }
        if (vector instanceof ListVector list) {
            return vector.nulls() + ""
                    + rows.mapToObj(row -> list.offsets()[row]).toList() + contents(list.elements());
        }
        return vector.nulls() + ""
                + rows.mapToObj(row -> vector instanceof BytesVector bytes
                                ? HexFormat.of().formatHex(bytes.get(row))
                                : vector instanceof LongVector longs ? longs.get(row) : ((IntVector) vector).get(row))
                        .toList();
    }
}
