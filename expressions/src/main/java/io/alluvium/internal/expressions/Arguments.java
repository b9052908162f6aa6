package io.alluvium.internal.expressions;

import com.google.common.collect.Streams;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.errors.UsageException;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;

/** The arguments of one call, for its function to check. */
record Arguments(String function, List<Expression> values) {
    List<Expression> count(int least, int most) {
        if (values.size() < least || values.size() > most) {
            String wanted =
                    least == most ? "" + least : most == Integer.MAX_VALUE ? least + " or more" : least + " to " + most;
            throw new UsageException(function + " takes " + wanted + (most == 1 ? " argument" : " arguments") + ", not "
                    + values.size());
        }
        return values;
    }

    /** For a function of exactly two. */
    Expression both(BinaryOperator<Expression> function) {
        return function.apply(count(2, 2).get(0), values.get(1));
    }

    Expression only() {
        return count(1, 1).get(0);
    }

    List<Expression> several() {
        return count(1, Integer.MAX_VALUE);
    }

    /** Exactly one of each type. */
    List<Expression> as(DataType... types) {
        return atLeast(types.length, types);
    }

    /** One of each type, of which the last may be left out. */
    List<Expression> atLeast(int least, DataType... types) {
        return Streams.zip(Arrays.stream(types), count(least, types.length).stream(), Cast::to)
                .toList();
    }
}
