package io.alluvium.internal.schemas.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.errors.Option;
import io.alluvium.internal.schemas.messages.BadMessageException;
import io.alluvium.internal.schemas.messages.Limits;
import io.alluvium.internal.schemas.rows.Excerpt;
import io.alluvium.internal.schemas.rows.RowSource.Strays;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the values of one field have looked like, and the widest type that this suggests. */
final class Shape {
    private enum Kind {
        BOOLEAN,
        NUMBER,
        TEXT,
        DATE,
        INSTANT,
        ARRAY,
        OBJECT
    }

    private final NewFields context;
    private final Multiset<Kind> kinds = EnumMultiset.create(Kind.class);
    private final Map<String, Shape> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<String> names = new ArrayList<>();
    private boolean holdsColumn;
    private @Nullable Shape element;
    private boolean fitsLong = true;
    private boolean fitsDouble = true;
    private boolean whole = true;
    private int integerDigits;
    private int fractionDigits;

    /** @param holdsColumn whether a column has been counted for it, which its first member then takes over */
    Shape(NewFields context, boolean holdsColumn) {
        this.context = context;
        this.holdsColumn = holdsColumn;
    }

    Shape member(String name) throws BadMessageException {
        Shape member = members.get(name);
        if (member == null) {
            NewFields.checkUnicode(name);
            if (name.isEmpty() || name.length() > Limits.NAME_LENGTH) {
                throw new BadMessageException("The key " + Excerpt.quoted(name)
                        + " cannot name a column, which takes 1 to " + Limits.NAME_LENGTH + " characters.");
            }
            if (!holdsColumn) {
                context.takeColumn();
            }
            holdsColumn = false;
            member = new Shape(context, true);
            members.put(name, member);
            names.add(name);
        }
        return member;
    }

    void observe(JsonParser parser, int depth) throws IOException, BadMessageException {
        JsonToken token = parser.currentToken();
        if (depth > Limits.DEPTH) {
            throw new BadMessageException("The value is nested more than " + Limits.DEPTH + " levels deep.")
                    .remedy("Declare it as a string with %s, or leave it out with %s.", Option.SCHEMA, Option.COLUMNS);
        }
        if (token == JsonToken.START_OBJECT) {
            count(Kind.OBJECT);
            while (parser.nextValue() != JsonToken.END_OBJECT) {
                member(parser.currentName()).observe(parser, depth + 1);
            }
        } else if (token == JsonToken.START_ARRAY) {
            count(Kind.ARRAY);
            element = element == null ? new Shape(context, true) : element;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                element.observe(parser, depth + 1);
            }
        } else if (token != JsonToken.VALUE_NULL) {
            count(kindOf(parser));
            context.anyValue = true;
        }
    }

    List<Field> fields(Strays strays) {
        List<Field> fields = new ArrayList<>();
        for (String name : names) {
            Shape member = members.get(name);
            DataType type = member == null ? null : member.type(strays);
            if (type != null) {
                fields.add(Field.nullable(name, type));
            }
        }
        return fields;
    }

    /** Null until there has been a real value. */
    private @Nullable DataType type(Strays strays) {
        if (kinds.isEmpty()) {
            return strays == Strays.EVEN_NULLS ? PrimitiveType.STRING : null;
        }
        Kind commonest = Collections.max(kinds.elementSet(), Comparator.comparingInt(kinds::count));
        boolean agreed = kinds.elementSet().size() == 1
                || (strays == Strays.OUTVOTED && kinds.size() - kinds.count(commonest) <= kinds.size() / 10);
        return agreed ? typeOf(commonest, strays) : PrimitiveType.STRING;
    }

    private void count(Kind kind) {
        if (kinds.count(kind) < Integer.MAX_VALUE) {
            kinds.add(kind);
        }
    }

    private @Nullable DataType typeOf(Kind kind, Strays strays) {
        return switch (kind) {
            case BOOLEAN -> PrimitiveType.BOOLEAN;
            case NUMBER -> numberType();
            case TEXT -> PrimitiveType.STRING;
            case DATE -> PrimitiveType.DATE;
            case INSTANT -> PrimitiveType.TIMESTAMP;
            case ARRAY -> {
                DataType type = element == null ? null : element.type(strays);
                yield type == null ? null : new ArrayType(type, true);
            }
            case OBJECT -> {
                List<Field> fields = fields(strays);
                yield fields.isEmpty() ? null : new StructType(fields);
            }
        };
    }

    private DataType numberType() {
        int spare = DecimalType.MAX_PRECISION - integerDigits - fractionDigits;
        if (fitsLong) {
            return PrimitiveType.LONG;
        }
        if (!whole && fitsDouble) {
            return PrimitiveType.DOUBLE;
        }
        return spare < 0
                ? PrimitiveType.STRING
                : new DecimalType(DecimalType.MAX_PRECISION, whole ? 0 : fractionDigits + spare / 2);
    }

    private Kind kindOf(JsonParser parser) throws IOException {
        if (parser.currentToken().isBoolean()) {
            return Kind.BOOLEAN;
        }
        if (parser.currentToken().isNumeric()) {
            return observeNumber(parser);
        }
        return switch (context.times.parse(
                parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength())) {
            case DATE -> Kind.DATE;
            case INSTANT -> Kind.INSTANT;
            default -> Kind.TEXT;
        };
    }

    private Kind observeNumber(JsonParser parser) throws IOException {
        JsonNumber number = context.number;
        if (number.parse(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength())) {
            whole &= number.isWhole();
            fitsLong &= number.fitsLong();
            fitsDouble &= !Double.isNaN(number.toDouble());
            integerDigits = Math.max(integerDigits, number.integerDigits());
            fractionDigits = Math.max(fractionDigits, number.fractionDigits());
        } else if (parser.isNaN()) {
            whole = false;
            fitsLong = false;
            integerDigits = DecimalType.MAX_PRECISION + 1;
        } else {
            return Kind.TEXT;
        }
        return Kind.NUMBER;
    }
}
