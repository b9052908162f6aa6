/** Users' Avro, Parquet and JSON files, told apart by their content and cut into records for load and produce. */
@NullMarked
package io.alluvium.internal.jobs.files;

import org.jspecify.annotations.NullMarked;
