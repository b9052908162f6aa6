package io.alluvium.internal.schemas.avro;

import static io.alluvium.internal.columnar.type.PrimitiveType.BINARY;
import static io.alluvium.internal.columnar.type.PrimitiveType.STRING;

import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.DecimalType;
import io.alluvium.internal.columnar.type.PrimitiveType;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.TypeConflictException;
import io.alluvium.internal.columnar.type.Unit;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.rows.Conversion;
import io.alluvium.internal.schemas.rows.Form;
import io.alluvium.internal.schemas.rows.GrowingRows;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** How the values of one scalar get into their column: as they are, or by a conversion. Avro and JSON both ask it. */
public final class Fit {
    private final Schema schema;
    private final Place place;
    private final @Nullable Schema declared;
    /** Null if no column holds every value. */
    private final @Nullable Form natural;

    public Fit(Schema writer, Place place) {
        this.place = place;
        Schema asked = AvroSchemas.withoutNull(place.declared());
        declared = asked != null && Meaning.isScalar(asked) ? asked : null;
        schema = reading(writer);
        natural = Meaning.form(schema);
    }

    /** The schema that says what the writer's values mean. */
    public Schema schema() {
        return schema;
    }

    /** What takes the values into this column, or null if the reader of {@link #schema} can append to it. */
    public @Nullable Conversion conversion(Vector column, Unit unit) {
        return isDirect(new Form(column.type(), unit)) ? null : new Conversion(staging(), column, unit, cuts());
    }

    /**
     * The form of the column that the values need. If the table's is another, evolution changes it or refuses.
     *
     * @throws AlluviumException if only {@code --schema} can settle it
     */
    Form column(GrowingRows batch) {
        if (place.existing() == null) {
            return requireNatural();
        }
        if (cuts()) {
            batch.notice("Field " + place.path()
                    + " is declared a timestamp, which ends at microseconds. Any finer digits are dropped.");
        }
        Form column = new Form(place.existing(), place.unit());
        Form source = natural == null ? Form.DECIMAL_TEXT : natural;
        boolean asked = isDeclared(column);
        if (natural != null && isCarriedBy(natural, column) && column.unit().isNone()) {
            // Numbers of an unknown unit in a wider column may be of a finer one.
            boolean vouchedFor = asked || !natural.unit().isTimeOfDay();
            return vouchedFor && !natural.unit().isNone() ? new Form(column.type(), natural.unit()) : natural;
        }
        if (natural != null && isDirect(column)) {
            return column;
        }
        if (natural != null && grows(column, natural, batch, asked)) {
            return natural;
        }
        if (column.type() == STRING
                && column.unit().isNone()
                && staging().unit().isText()) {
            return staging();
        }
        if (source.convertsUnasked(column) || (asked && source.convertsTo(column))) {
            return column;
        }
        if (source.convertsTo(column) && !isOwnDeclaration() && !Schemas.widens(column.type(), source.type())) {
            throw new TypeConflictException("Field " + place.path() + " is " + source + ", but the table's column is "
                    + column
                    + ". To convert its values, declare the column's type with --schema. Or, if the table has no primary key,"
                    + " leave the field out with --columns.");
        }
        return requireNatural();
    }

    /** Whether the column should change to suit the values, rather than the other way round. */
    private boolean grows(Form column, Form values, GrowingRows batch, boolean asked) {
        if (!column.unit().isNone() || !values.unit().isNone()) {
            return batch.isDraft()
                    && !asked
                    && values.unit().scalesTo(column.unit())
                    && values.unit().nanos() < column.unit().nanos();
        }
        return batch.widens()
                && (asked
                        ? Schemas.widens(column.type(), values.type())
                        : !Schemas.widens(values.type(), column.type())
                                && Schemas.leastCommon(column.type(), values.type()) != null);
    }

    private boolean isDirect(Form column) {
        if (natural == null || !isCarriedBy(natural, column) || cuts()) {
            return false;
        }
        Unit unit = natural.unit();
        return unit.isNone()
                || column.unit().isNone()
                || unit.equals(column.unit())
                || (unit.isText() && column.unit().isText());
    }

    /** Whether the column is of the values' type, or of a wider one that the readers append to. */
    private static boolean isCarriedBy(Form values, Form column) {
        DataType from = values.type();
        DataType to = column.type();
        return from.equals(to)
                || (Schemas.widens(from, to)
                        && from != PrimitiveType.DATE
                        && (from instanceof DecimalType) == (to instanceof DecimalType));
    }

    /** The form that holds each value as it was written. */
    private Form staging() {
        return switch (Meaning.of(schema)) {
            case TIMESTAMP_TEXT -> Form.TIME_TEXT;
            case DECIMAL -> Form.DECIMAL_TEXT;
            default -> requireNatural();
        };
    }

    private boolean cuts() {
        return declared != null
                && Meaning.of(declared).microsPerUnit() > 0
                && (Meaning.of(schema) == Meaning.TIMESTAMP_TEXT
                        || Meaning.unit(schema).isTimestamp()
                        || Meaning.unit(schema).equals(Unit.TIME_TEXT));
    }

    private boolean isDeclared(Form column) {
        Form asked = declared == null ? null : Meaning.form(declared);
        return asked != null && (asked.type().equals(column.type()) || Schemas.widens(asked.type(), column.type()));
    }

    private boolean isOwnDeclaration() {
        return schema.equals(declared);
    }

    private Schema reading(Schema writer) {
        boolean wholeNumber = writer.getType() == Schema.Type.INT || writer.getType() == Schema.Type.LONG;
        boolean meansNothing = Meaning.of(writer) == Meaning.PLAIN && !Meaning.isKnown(Meaning.unit(writer));
        if (wholeNumber && meansNothing && declared != null && declared.getType() == writer.getType()) {
            return declared;
        }
        // Avro's own library takes a decimal that breaks its rules for bytes, and tables hold such fields as those.
        if (place.existing() == BINARY && Meaning.isIrregularDecimal(writer)) {
            return writer.getType() == Schema.Type.FIXED
                    ? Schema.createFixed("Raw", null, null, writer.getFixedSize())
                    : Schema.create(Schema.Type.BYTES);
        }
        return writer;
    }

    private Form requireNatural() {
        if (natural == null) {
            throw new AlluviumException("Field " + place.path() + " is decimal(" + Meaning.precision(schema) + ","
                    + Meaning.scale(schema)
                    + "), but a Delta decimal has at most 38 digits. Leave it out with --columns."
                    + (isOwnDeclaration()
                            ? ""
                            : " Or declare it with --schema as a string, or as a decimal that holds its values."));
        }
        return natural;
    }
}
