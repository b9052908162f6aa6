package io.alluvium.internal.cli.shell;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Iterators;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The mixin of a command whose result is a table for people or, with {@code --json}, JSON. A record's components are
 * the columns, in snake case. Their names are a promise to scripts.
 */
public final class Output {
    @Option(names = "--json", description = "Prints JSON instead of a table.")
    private boolean json;

    private Set<String> detailed = Set.of();

    public boolean isJson() {
        return json;
    }

    /** Leaves columns that would crowd the table out of it. */
    public void onlyInJson(String... columns) {
        detailed = Set.of(columns);
    }

    /** Prints a row per record, or a JSON array of objects. */
    public <R extends Record> void print(Terminal terminal, Class<R> type, List<R> records) throws IOException {
        List<Method> accessors = accessors(type);
        print(terminal, columns(type), Iterators.transform(records.iterator(), record -> values(record, accessors)));
    }

    /** Prints rows whose columns are only known now. It holds a bounded number of them at a time. */
    public void print(Terminal terminal, List<String> columns, Iterator<? extends List<?>> rows) throws IOException {
        terminal.eraseStatus();
        if (json) {
            JsonOutput.printArray(terminal.out(), columns, rows);
        } else {
            TextTable.print(
                    terminal.out(), shown(columns, columns), Iterators.transform(rows, row -> shown(columns, row)));
        }
    }

    /** Prints a line per component, or one JSON object. */
    public void printOne(Terminal terminal, Record record) throws IOException {
        terminal.eraseStatus();
        if (json) {
            JsonOutput.printObject(
                    terminal.out(), columns(record.getClass()), values(record, accessors(record.getClass())));
        } else {
            TextTable.printFields(
                    terminal.out(), columns(record.getClass()), values(record, accessors(record.getClass())));
        }
    }

    private <T> List<T> shown(List<String> columns, List<T> row) {
        return IntStream.range(0, row.size())
                .filter(index -> !detailed.contains(columns.get(index)))
                .mapToObj(row::get)
                .toList();
    }

    private static List<String> columns(Class<? extends Record> type) {
        return Arrays.stream(type.getRecordComponents())
                .map(component -> CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, component.getName()))
                .toList();
    }

    private static List<Method> accessors(Class<? extends Record> type) {
        Method[] accessors = Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getAccessor)
                .toArray(Method[]::new);
        AccessibleObject.setAccessible(accessors, true);
        return List.of(accessors);
    }

    private static List<@Nullable Object> values(Record record, List<Method> accessors) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Method accessor : accessors) {
            try {
                Object value = accessor.invoke(record);
                values.add(value instanceof Optional<?> optional ? optional.orElse(null) : value);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Cannot read " + accessor, e);
            }
        }
        return values;
    }
}
