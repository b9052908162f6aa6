package io.alluvium.internal.columnar.parquet;

import org.apache.parquet.io.InputFile;

/** A file of which each read costs a round trip, so that its segments are best read in large pieces. */
public interface RemoteFile extends InputFile {}
