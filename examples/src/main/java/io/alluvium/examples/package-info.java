/** Jobs to copy from. Each takes a table's path, fills that table, and ends. */
@NullMarked
package io.alluvium.examples;

import org.jspecify.annotations.NullMarked;
