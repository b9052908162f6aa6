package io.alluvium.internal.bench.upsert;

/** The contenders that keep a keyed table current. */
enum Upserter {
    ALLUVIUM("Alluvium", "delta"),
    SPARK("Spark", "delta"),
    PAIMON("Paimon", "paimon"),
    ICEBERG("Iceberg", "iceberg");

    final String label;
    final String format;

    Upserter(String label, String format) {
        this.label = label;
        this.format = format;
    }
}
