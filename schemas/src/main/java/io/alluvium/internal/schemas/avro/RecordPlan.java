package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.rows.Excerpt;
import io.alluvium.internal.schemas.rows.GrowingRows;
import io.alluvium.internal.schemas.rows.Projection;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Matches the fields of a writer's record with columns, by name or by alias, and fills the columns that remain. */
final class RecordPlan {
    private final List<Step> steps = new ArrayList<>();
    private final Place place;
    private final Projection projection;
    private final GrowingRows batch;
    private final boolean fillsDefaults;

    /** A field of the writer, which is skipped if it has no plan. */
    private record Step(
            Schema.Field field, String column, @Nullable Plan plan) {}

    RecordPlan(Schema writer, Place place, Projection projection, Planner planner, GrowingRows batch) {
        this.place = place;
        this.projection = projection;
        this.batch = batch;
        fillsDefaults = planner.fillsDefaults();
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Schema.Field field : writer.getFields()) {
            Schema.Field declared = declaredField(writer, field);
            String column = columnName(writer, field, declared);
            if (!projection.keeps(column) || AvroSchemas.isAlwaysNull(field.schema())) {
                steps.add(new Step(field, column, null));
                continue;
            }
            Place inner = place.field(column, declared == null ? null : declared.schema());
            if (!taken.add(column)) {
                throw new AlluviumException("Field " + inner.path() + " has the same column as another field, since"
                        + " column names ignore letter case. Rename one of the two.");
            }
            String misplaced = field.getProp(Meaning.LOGICAL_TYPE);
            if (misplaced != null && (declared == null || declared.equals(field)) && !hasLogicalType(field.schema())) {
                batch.notice("Field " + inner.path() + " has the logical type " + Excerpt.quoted(misplaced) + " beside"
                        + " its type, where Avro ignores it. Its values are stored as they come, unless --schema"
                        + " declares it inside the type when the column is created.");
            }
            steps.add(new Step(field, column, planner.plan(field.schema(), inner)));
        }
    }

    Plan toPlan() {
        List<Field> fields = new ArrayList<>();
        for (Step step : steps) {
            if (step.plan() != null) {
                fields.add(step.plan().column(step.column()));
            }
        }
        return new Plan(new StructType(fields), vector -> bind((StructVector) vector));
    }

    private ValueReader bind(StructVector out) {
        List<ValueReader> readers = new ArrayList<>();
        List<String> names = new ArrayList<>();
        BitSet filled = new BitSet();
        for (Step step : steps) {
            names.add(step.field().name());
            if (step.plan() == null) {
                readers.add(
                        ValueReader.of(input -> AvroSkipper.skip(step.field().schema(), input, batch)));
            } else {
                int column = out.schema().indexOf(step.column());
                filled.set(column);
                readers.add(step.plan().bind(out.child(column)));
            }
        }
        for (int column = filled.nextClearBit(0); column < out.schema().size(); ) {
            String name = out.schema().field(column).name();
            names.add(name);
            readers.add(filler(out.schema().field(column), out.child(column)));
            column = filled.nextClearBit(column + 1);
        }
        return new NestedReaders.Records(out, readers, names);
    }

    private ValueReader filler(Field field, Vector out) {
        String column = field.name();
        boolean written = steps.stream().anyMatch(step -> step.column().equalsIgnoreCase(column));
        Schema.Field declared = AvroSchemas.fieldOf(place.declared(), column);
        Vector constant =
                written || !fillsDefaults || !projection.keeps(column) ? null : AvroDefaults.valueOf(declared, field);
        return constant == null
                ? new NestedReaders.Nulls(out)
                : ValueReader.of(input -> out.appendRange(constant, 0, 1));
    }

    private Schema.@Nullable Field declaredField(Schema writer, Schema.Field field) {
        Schema.Field declared = AvroSchemas.fieldOf(place.declared(), field.name());
        return declared == null || isOtherField(writer, field, declared.name()) ? null : declared;
    }

    /** A renamed field stays in the column that one of its former names has. */
    private String columnName(Schema writer, Schema.Field field, Schema.@Nullable Field declared) {
        List<String> candidates = Stream.concat(Stream.ofNullable(declared), Stream.of(field))
                .flatMap(named -> Stream.concat(Stream.of(named.name()), named.aliases().stream()))
                .filter(name -> !isOtherField(writer, field, name))
                .toList();
        return candidates.stream()
                .filter(name -> place.existing() instanceof StructType struct && struct.indexOf(name) >= 0)
                .findFirst()
                .orElse(candidates.get(0));
    }

    private static boolean hasLogicalType(Schema schema) {
        return AvroSchemas.branches(schema).stream().anyMatch(type -> type.getProp(Meaning.LOGICAL_TYPE) != null);
    }

    private static boolean isOtherField(Schema writer, Schema.Field field, String name) {
        return !name.equals(field.name()) && writer.getField(name) != null;
    }
}
