package io.alluvium.internal.schemas.avro;

import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.columnar.vector.Vector;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.schemas.rows.Place;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;

/** Plans a union of several types as a struct with a field for each, named after it, of which one is set. */
final class BranchesPlan {
    private BranchesPlan() {}

    static Plan of(Schema union, Place place, Planner planner) {
        Map<String, Plan> plans = new LinkedHashMap<>();
        for (Schema branch : AvroSchemas.branches(union)) {
            String name = AvroSchemas.branchName(union, branch);
            if (plans.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
                throw new AlluviumException("Field " + place.path() + " has two alternatives that would both be named "
                        + name + ". Rename one of the types.");
            }
            plans.put(
                    name,
                    planner.plan(branch, place.field(name, place.declared().branch(name))));
        }
        List<Field> fields = new ArrayList<>();
        plans.forEach((name, plan) -> fields.add(plan.column(name)));
        return new Plan(new StructType(fields), vector -> bind(union, plans, (StructVector) vector));
    }

    private static ValueReader bind(Schema union, Map<String, Plan> plans, StructVector out) {
        List<ValueReader> readers = new ArrayList<>();
        for (Schema branch : union.getTypes()) {
            String name = AvroSchemas.branchName(union, branch);
            Plan plan = plans.get(name);
            readers.add(plan == null ? new NestedReaders.Nulls(out) : bindBranch(name, plan, out));
        }
        return new NestedReaders.Unions(readers);
    }

    private static ValueReader bindBranch(String name, Plan plan, StructVector out) {
        Vector chosen = out.child(out.schema().indexOf(name));
        ValueReader reader = plan.bind(chosen);
        Vector[] others =
                out.children().stream().filter(child -> child != chosen).toArray(Vector[]::new);
        return ValueReader.of(input -> {
            reader.read(input);
            for (Vector other : others) {
                other.appendNull();
            }
            out.endRow();
        });
    }
}
