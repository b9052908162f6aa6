package io.alluvium.internal.schemas;

import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import io.alluvium.internal.schemas.rows.Rescue;
import io.alluvium.internal.schemas.rows.RowSource;
import io.alluvium.internal.schemas.rows.RowSource.Strays;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the columns of a sample, to which a bad message adds nothing. */
public final class SampleSchema {
    private static final int MOST_USUAL_GROWTHS = 16;

    private SampleSchema() {}

    /**
     * The schema that holds the declared columns and those of the sample's good messages. It has no fields if none of
     * them gives one. Unlike a decoder, which must type a new field by its first value, this looks at all values. A
     * registered schema that contradicts the first is left out, so that the job stops when it gets there, just as it
     * would have had it been running all along.
     */
    public static StructType of(DecoderSettings settings, List<Message> sample) {
        return of(settings, sample, notice -> {});
    }

    /** @param notices is told of objects whose keys get no columns */
    public static StructType of(DecoderSettings settings, List<Message> sample, Consumer<Problem> notices) {
        if (!settings.format().needsSchema()) {
            return vote(settings, null, sample, notices);
        }
        StructType first = sample.stream()
                .map(message -> vote(settings, null, List.of(message), notice -> {}))
                .filter(schema -> schema.size() > 0)
                .findFirst()
                .orElse(StructType.of());
        try {
            return first.size() == 0 ? first : vote(settings.withEvolution(true), first, sample, notices);
        } catch (AlluviumException e) {
            return first;
        }
    }

    /** The table's columns and those of records of which none may be bad: a field of mixed values is a string. */
    public static StructType ofAll(DecoderSettings settings, @Nullable StructType table, RowSource.Sample records) {
        return ofAll(settings, table, records, notice -> {});
    }

    public static StructType ofAll(
            DecoderSettings settings, @Nullable StructType table, RowSource.Sample records, Consumer<Problem> notices) {
        MessageDecoder decoder = new MessageDecoder(settings, table);
        decoder.learn(records, Strays.KEPT).forEach(notices);
        return decoder.rows().schema();
    }

    /** Which messages are bad depends on the types, so these are inferred again until only good ones have had a say. */
    private static StructType vote(
            DecoderSettings settings, @Nullable StructType table, List<Message> sample, Consumer<Problem> notices) {
        Supplier<MessageDecoder> decoders =
                () -> new MessageDecoder(settings.newBatch(table).asDraft(), settings);
        BitSet voters = firstVoters(decoders, sample);
        for (boolean first = true; ; first = false) {
            MessageDecoder decoder = decoders.get();
            List<Problem> learnt = decoder.learn(
                    RowSource.Sample.of(voters.stream().mapToObj(sample::get).toList()), Strays.OUTVOTED);
            BitSet good = new BitSet();
            for (int index = 0; index < sample.size(); index++) {
                // A message of nulls is good only among others. Once out after that it stays out, so that this ends.
                good.set(index, isGood(decoder, sample.get(index)) && (first || voters.get(index)));
                decoder.clear();
            }
            if (good.equals(voters)) {
                learnt.forEach(notices);
                return decoder.rows().schema();
            }
            voters = good;
        }
    }

    /** Leaves out those that are bad even alone, which could use up the column limit, and so make the others look bad. */
    private static BitSet firstVoters(Supplier<MessageDecoder> decoders, List<Message> sample) {
        MessageDecoder alone = decoders.get();
        MessageDecoder usual = decoders.get();
        int growths = 0;
        BitSet voters = new BitSet();
        for (int index = 0; index < sample.size(); index++) {
            // Judging one alone means inferring all its columns. That is spared where it brings none beyond the usual.
            StructType before = usual.rows().schema();
            boolean fits = isGoodBesideOthers(usual, sample.get(index));
            boolean grew = !usual.rows().schema().equals(before);
            if (fits && !grew) {
                voters.set(index);
            } else {
                voters.set(index, isGood(alone, sample.get(index)));
                alone.undo();
            }
            if (grew && voters.get(index) && growths++ < MOST_USUAL_GROWTHS) {
                usual.clear();
            } else {
                usual.undo();
            }
        }
        return voters;
    }

    /** Every field that the good messages have. One that is always null, and so has no column, shows as a string. */
    public static StructType fields(DecoderSettings settings, StructType columns, List<Message> sample) {
        MessageDecoder decoder = new MessageDecoder(
                settings.withEvolution(true)
                        .withWidening(true)
                        .withPrimaryKey(List.of())
                        .withRescue(settings.types().entries().isEmpty() ? settings.rescue() : Rescue.ALL),
                columns);
        List<Message> good = new ArrayList<>();
        for (Message message : sample) {
            if (isGoodBesideOthers(decoder, message)) {
                good.add(message);
            }
            decoder.clear();
        }
        decoder.learn(RowSource.Sample.of(good), Strays.EVEN_NULLS);
        return decoder.rows().schema();
    }

    private static boolean isGoodBesideOthers(MessageDecoder decoder, Message message) {
        try {
            return isGood(decoder, message);
        } catch (AlluviumException e) {
            // Its schema contradicts theirs. The job stops at this message, if it is one that it has to read.
            return false;
        }
    }

    private static boolean isGood(MessageDecoder decoder, Message message) {
        try {
            decoder.decode(message);
            return true;
        } catch (BadMessageException e) {
            // It is reported when the job reaches it.
            return false;
        }
    }
}
