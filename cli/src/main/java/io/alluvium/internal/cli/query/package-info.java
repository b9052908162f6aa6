/** The {@code query} command. Alluvium decides which rows a version has and what can be skipped; DuckDB runs the SQL. */
@NullMarked
package io.alluvium.internal.cli.query;

import org.jspecify.annotations.NullMarked;
