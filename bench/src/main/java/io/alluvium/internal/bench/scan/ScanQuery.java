package io.alluvium.internal.bench.scan;

/** The queries of lineitem, in SQL that DuckDB and Spark both take and answer exactly. */
enum ScanQuery {
    EVERY_COLUMN(
            "Every column",
            "sum(l_orderkey), sum(l_partkey), sum(l_suppkey), sum(l_linenumber), sum(l_quantity), sum(l_extendedprice),"
                    + " sum(l_discount), sum(l_tax), sum(day(l_shipdate)), sum(day(l_commitdate)), sum(day(l_receiptdate)),"
                    + " sum(length(l_returnflag) + length(l_linestatus) + length(l_shipinstruct) + length(l_shipmode)),"
                    + " sum(length(l_comment))",
            "true",
            ""),
    GROUPS(
            "Sums by group",
            "l_returnflag, l_linestatus, count(*), sum(l_quantity), sum(l_extendedprice), sum(l_discount)",
            "l_shipdate <= DATE '1998-09-02'",
            "GROUP BY 1, 2 ORDER BY 1, 2"),
    THREE_FILTERS(
            "Three filters",
            "count(*), sum(l_extendedprice)",
            "l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31' AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24",
            ""),
    SCATTERED_VALUE("One scattered value", "count(*), sum(l_extendedprice)", "l_partkey = 1234", ""),

    /** Small files do well here, because the log rules out nearly all of them. */
    ASCENDING_RANGE(
            "A range in arrival order", "count(*), sum(l_extendedprice)", "l_orderkey BETWEEN 100000 AND 124000", "");

    final String label;
    final String filter;
    private final String columns;
    private final String rest;

    ScanQuery(String label, String columns, String filter, String rest) {
        this.label = label;
        this.columns = columns;
        this.filter = filter;
        this.rest = rest;
    }

    String on(String table) {
        return "SELECT " + columns + " FROM " + table + " WHERE " + filter + " " + rest;
    }
}
