package io.alluvium.internal.expressions;

import static io.alluvium.internal.columnar.type.PrimitiveType.BOOLEAN;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;

import com.google.common.collect.ImmutableMap;
import io.alluvium.internal.columnar.type.ArrayType;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.columnar.type.MapType;
import io.alluvium.internal.errors.UsageException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions on arrays and maps. */
final class CollectionFunctions {
    private CollectionFunctions() {}

    static void addTo(ImmutableMap.Builder<String, Function<Arguments, Expression>> all) {
        all.put("size", CollectionFunctions::size);
        all.put("cardinality", CollectionFunctions::size);
        all.put("array_contains", call -> call.both(CollectionFunctions::contains));
        all.put("element_at", call -> call.both((collection, key) -> element(collection, key, 1)));
    }

    /** A map's value, or an array's element. Positions that start at 1 may also count back from the end. */
    static Expression element(Expression collection, Expression key, int firstPosition) {
        if (collection.isNullLiteral()) {
            return collection;
        }
        if (collection.type() instanceof MapType map) {
            Expression sought = comparableTo(map.key(), key);
            return Call.of(map.value(), List.of(collection, sought), values -> {
                for (Map.Entry<?, ?> entry : ((Map<?, ?>) values.get(0)).entrySet()) {
                    if (isEqual(entry.getKey(), values.get(1), sought.type())) {
                        return entry.getValue();
                    }
                }
                return null;
            });
        }
        return Call.of(elementType(collection), List.of(collection, Cast.to(INTEGER, key)), values -> {
            List<?> elements = (List<?>) values.get(0);
            int position = (Integer) values.get(1);
            int index = position < 0 && firstPosition == 1 ? elements.size() + position : position - firstPosition;
            return index >= 0 && index < elements.size() ? elements.get(index) : null;
        });
    }

    private static Expression size(Arguments call) {
        Expression collection = call.only();
        if (collection.isNullLiteral()) {
            return collection;
        }
        if (collection.type().layout() != DataType.Layout.LISTS) {
            throw new UsageException(call.function() + " takes an array or a map, not " + collection.type());
        }
        Call.Body size =
                values -> values.get(0) instanceof Map<?, ?> map ? map.size() : ((List<?>) values.get(0)).size();
        return Call.of(INTEGER, call.values(), size);
    }

    private static Expression contains(Expression array, Expression value) {
        if (array.isNullLiteral()) {
            return array;
        }
        Expression sought = comparableTo(elementType(array), value);
        return Call.of(BOOLEAN, List.of(array, sought), values -> {
            List<?> elements = (List<?>) values.get(0);
            boolean found = elements.stream().anyMatch(element -> isEqual(element, values.get(1), sought.type()));
            return (!found && elements.contains(null)) ? null : found;
        });
    }

    private static Expression comparableTo(DataType type, Expression value) {
        return Coercion.forComparison(List.of(new Reference(List.of(), type), value))
                .get(1);
    }

    private static boolean isEqual(@Nullable Object member, Object sought, DataType type) {
        boolean converts = member != null && member.getClass() != sought.getClass();
        return member != null && Order.compare(converts ? Conversions.convert(member, type) : member, sought) == 0;
    }

    private static DataType elementType(Expression array) {
        if (array.type() instanceof ArrayType type) {
            return type.element();
        }
        throw new UsageException("a value of type " + array.type() + " has no elements");
    }
}
