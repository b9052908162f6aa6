package io.alluvium.internal.table.predicate;

import io.alluvium.internal.columnar.parquet.ColumnStatistics;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.vector.Conform;
import io.alluvium.internal.columnar.vector.StructVector;
import io.alluvium.internal.table.log.DataFile;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A predicate that fits a schema. A row matches if it is true, and not if it is false or null. For one thread. */
public final class RowFilter {
    private final SqlPredicate predicate;
    private final Set<String> names;
    private StructType columns;
    private Expression condition;
    private final boolean readsClock;
    private final boolean lenient;

    RowFilter(SqlPredicate predicate, StructType schema, boolean lenient) {
        this.predicate = predicate;
        this.lenient = lenient;
        Binder binder = new Binder(predicate.syntax(), schema, lenient);
        condition = predicate.compile(binder);
        readsClock = binder.readClock();
        names = predicate.columns();
        columns = named(schema);
    }

    public static RowFilter parse(String sql, StructType schema) {
        return SqlPredicate.parse(sql).bind(schema);
    }

    /** The only columns that {@link #matches} needs. */
    public StructType columns() {
        return columns;
    }

    /** Columns are found by name. One that the rows lack is null, and one may be wider than it was. */
    public BitSet matches(StructVector rows) {
        StructType grown = Schemas.merge(columns, named(rows.schema()), true);
        Operand truth = new Operand(condition(grown), Conform.to(grown, rows));
        BitSet matches = new BitSet(rows.size());
        for (int row = 0; row < rows.size(); row++) {
            if (truth.number(row) != 0) {
                matches.set(row);
            }
        }
        return matches;
    }

    /** False only if the file's partition and statistics prove that no row of it matches. */
    public boolean mayMatch(DataFile file) {
        return possible(Bounds.inLog(file), file).contains(Truth.TRUE);
    }

    /** The same for one Parquet row group of the file, by the statistics in its footer. */
    public boolean mayMatch(DataFile file, long rows, List<ColumnStatistics> rowgroup) {
        return possible(Bounds.inFooter(rows, rowgroup), file).contains(Truth.TRUE);
    }

    /** Rules out files and rowgroups by all of this, and by Bloom filters too. */
    public Pruner pruner() {
        return new Pruner(columns, condition(columns));
    }

    /** True only if the file's partition and statistics prove that every row of it matches. */
    public boolean matchesAll(DataFile file) {
        return possible(Bounds.inLog(file), file).equals(EnumSet.of(Truth.TRUE));
    }

    private Set<Truth> possible(Bounds.Source bounds, DataFile file) {
        return new Skipping(columns, file.partition(), bounds).possible(condition(columns));
    }

    private Expression condition(StructType schema) {
        if (readsClock || !schema.equals(columns)) {
            condition = predicate.compile(new Binder(predicate.syntax(), schema, lenient));
            columns = schema;
        }
        return condition;
    }

    private StructType named(StructType schema) {
        return new StructType(schema.fields().stream()
                .filter(field -> names.contains(field.name()))
                .toList());
    }

    @Override
    public String toString() {
        return predicate.toString();
    }
}
