package io.alluvium.internal.columnar.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.alluvium.internal.errors.AlluviumException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/**
 * A footer's schema as a tree.
 *
 * @param column the position among a rowgroup's segments of this leaf, or of the first one beneath this group
 * @param definition the definition level from which this node is present
 * @param repetition how many repeated nodes lead to this one, itself included
 * @param calendar the file's
 */
record SchemaNode(
        SchemaElement element,
        List<String> path,
        int column,
        int definition,
        int repetition,
        List<SchemaNode> children,
        FileCalendar calendar) {
    /** Levels are held in bytes. A struct takes one level of nesting, and an array or a map two. */
    private static final int MAX_DEPTH = 255;

    static SchemaNode parse(List<SchemaElement> elements) {
        return parse(elements, FileCalendar.GREGORIAN);
    }

    static SchemaNode parse(List<SchemaElement> elements, FileCalendar calendar) {
        return new Parser(elements.iterator(), calendar).root();
    }

    String name() {
        return element.getName();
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
        List<SchemaNode> leaves = new ArrayList<>();
        addLeaves(leaves);
        return leaves;
    }

    private void addLeaves(List<SchemaNode> leaves) {
        for (SchemaNode child : children) {
            if (child.isLeaf()) {
                leaves.add(child);
            } else {
                child.addLeaves(leaves);
            }
        }
    }

    private static final class Parser {
        private final Iterator<SchemaElement> elements;
        private final FileCalendar calendar;
        private int columns;

        Parser(Iterator<SchemaElement> elements, FileCalendar calendar) {
            this.calendar = calendar;
            this.elements = elements;
        }

        SchemaNode root() {
            return node(elements.next(), List.of(), 0, 0);
        }

        private SchemaNode node(SchemaElement element, List<String> path, int definition, int repetition) {
            if (path.size() > MAX_DEPTH) {
                throw new AlluviumException("Column " + path.get(0) + " is nested more than " + MAX_DEPTH
                        + " levels deep. Flatten it, or leave it out.");
            }
            int column = columns;
            List<SchemaNode> children = new ArrayList<>();
            for (int index = 0; index < element.getNum_children(); index++) {
                SchemaElement child = elements.next();
                children.add(node(
                        child,
                        ImmutableList.<String>builder()
                                .addAll(path)
                                .add(child.getName())
                                .build(),
                        definition + (child.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1),
                        repetition + (child.getRepetition_type() == FieldRepetitionType.REPEATED ? 1 : 0)));
            }
            if (children.isEmpty()) {
                checkArgument(element.isSetType(), "%s has neither a type nor fields", element.getName());
                columns++;
            }
            return new SchemaNode(element, path, column, definition, repetition, children, calendar);
        }
    }
}
