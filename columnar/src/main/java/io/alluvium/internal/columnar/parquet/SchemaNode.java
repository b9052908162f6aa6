package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.alluvium.internal.columnar.type.ColumnId;
import io.alluvium.internal.columnar.type.Field;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.errors.Problem;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * A footer's schema as a tree.
 *
 * @param path by the names of the table's columns, if the tree is {@linkplain ColumnBinding bound} to those
 * @param id that of the column which the node is bound to
 * @param column the position among a rowgroup's segments of this leaf, or of the first one beneath this group
 * @param definition the definition level from which this node is present
 * @param repetition how many repeated nodes lead to this one, itself included
 * @param calendar the file's
 */
record SchemaNode(
        SchemaElement element,
        List<String> path,
        List<String> storedPath,
        @Nullable ColumnId id,
        int column,
        int definition,
        int repetition,
        List<SchemaNode> children,
        FileCalendar calendar) {
    /** Levels are held in bytes. A struct takes one level of nesting, and an array or a map two. */
    private static final int MAX_DEPTH = 255;

    /** @param bound the column that an element stands for, where that is not the one of its name */
    static SchemaNode parse(List<SchemaElement> elements, FileCalendar calendar, Map<SchemaElement, Field> bound) {
        return new Parser(elements.listIterator(1), calendar, bound).node(elements.get(0), List.of(), List.of(), 0, 0);
    }

    String name() {
        return path.isEmpty() ? element.getName() : path.get(path.size() - 1);
    }

    String dottedPath() {
        return String.join(".", path);
    }

    /** Whether this is the field with this path, in any letter case, and outside every list. */
    boolean isAt(List<String> other) {
        return repetition == 0
                && path.size() == other.size()
                && IntStream.range(0, path.size())
                        .allMatch(step -> path.get(step).equalsIgnoreCase(other.get(step)));
    }

    boolean isLeaf() {
        return children.isEmpty();
    }

    boolean isOptional() {
        return element.getRepetition_type() == FieldRepetitionType.OPTIONAL;
    }

    boolean isRepeated() {
        return element.getRepetition_type() == FieldRepetitionType.REPEATED;
    }

    SchemaNode child(int index) {
        return children.get(index);
    }

    List<SchemaNode> leaves() {
        return nodes().filter(SchemaNode::isLeaf).toList();
    }

    /** The tree as a footer spells it. */
    List<SchemaElement> elements() {
        return nodes().map(SchemaNode::element).toList();
    }

    /** With only these children. Each leaf keeps its {@link #column}. */
    SchemaNode withChildren(List<SchemaNode> kept) {
        SchemaElement group =
                kept.size() == children.size() ? element : element.deepCopy().setNum_children(kept.size());
        return new SchemaNode(group, path, storedPath, id, column, definition, repetition, kept, calendar);
    }

    private boolean isDropped() {
        return id != null && name().equals(ColumnBinding.DROPPED);
    }

    /** Only a leaf's levels tell where a struct is null, so one that has lost all its fields keeps the first. */
    SchemaNode withoutDropped() {
        List<SchemaNode> kept = children.stream()
                .filter(child -> !child.isDropped())
                .map(SchemaNode::withoutDropped)
                .toList();
        return withChildren(kept.isEmpty() && !isLeaf() ? List.of(child(0)) : kept);
    }

    private Stream<SchemaNode> nodes() {
        return Streams.stream(Traverser.forTree(SchemaNode::children).depthFirstPreOrder(this));
    }

    private static final class Parser {
        private final Iterator<SchemaElement> elements;
        private final FileCalendar calendar;
        private final Map<SchemaElement, Field> bound;
        private int columns;

        Parser(Iterator<SchemaElement> elements, FileCalendar calendar, Map<SchemaElement, Field> bound) {
            this.calendar = calendar;
            this.elements = elements;
            this.bound = bound;
        }

        SchemaNode node(SchemaElement element, List<String> path, List<String> stored, int definition, int repetition) {
            if (path.size() > MAX_DEPTH) {
                throw new AlluviumException(
                        Problem.of("Column %s is nested more than %s levels deep.", path.get(0), MAX_DEPTH)
                                .remedy("Flatten it, or leave it out."));
            }
            int column = columns;
            List<SchemaNode> children = new ArrayList<>();
            for (int index = 0; index < element.getNum_children(); index++) {
                SchemaElement child = elements.next();
                Field field = bound.get(child);
                List<String> storedBelow = below(stored, child.getName());
                children.add(node(
                        child,
                        bound.isEmpty() ? storedBelow : below(path, field == null ? child.getName() : field.name()),
                        storedBelow,
                        definition + (child.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1),
                        repetition + (child.getRepetition_type() == FieldRepetitionType.REPEATED ? 1 : 0)));
            }
            if (children.isEmpty()) {
                checkArgument(element.isSetType(), "%s has neither a type nor fields", element.getName());
                columns++;
            }
            Field own = bound.get(element);
            ColumnId id = own == null ? null : own.id();
            return new SchemaNode(element, path, stored, id, column, definition, repetition, children, calendar);
        }

        private static List<String> below(List<String> path, String name) {
            return ImmutableList.<String>builder().addAll(path).add(name).build();
        }
    }
}
