package io.alluvium.internal.schemas.rows;

import com.google.common.collect.Iterables;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Message;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** The part of a decoder that knows a format. It appends to the {@link GrowingRows} that it was made with. */
@FunctionalInterface
public interface RowSource {
    /** What becomes of the few values of a sample that are of another kind than the rest. */
    enum Strays {
        /** They make the column a string, which holds anything. */
        KEPT,
        /** They are bad messages, if nine values in ten agree. */
        OUTVOTED,
        /** As {@link #KEPT}, and a field that has had no real value is a string too. */
        EVEN_NULLS
    }

    /** Messages that are read one by one, each valid only during its call. */
    @FunctionalInterface
    interface Sample {
        /** Returns false if the reader has had enough before the end. */
        boolean read(Predicate<Message> wantsMore);

        static Sample of(List<Message> messages) {
            return wantsMore -> Iterables.all(messages, wantsMore::test);
        }
    }

    /** May leave half a row behind when it throws. */
    void read(Message message) throws BadMessageException;

    /**
     * Reads a row from each of so many messages at less cost, or declines. If it declines or throws, the caller rolls back
     * and reads them one by one.
     *
     * @param messages each valid until the next is asked for
     */
    default boolean readAll(IntFunction<Message> messages, int count) throws BadMessageException {
        return false;
    }

    /** Whether the message deletes its key, in a table that has one. */
    default boolean isTombstone(Message message) throws BadMessageException {
        return message.value().isNull();
    }

    /** Adds columns for the fields of a sample, if the format leaves their types to be inferred. */
    default void learn(Sample sample, Strays strays) {}
}
