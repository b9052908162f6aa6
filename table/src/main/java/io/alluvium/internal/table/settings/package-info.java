/** The settings that a table stores, each defined once with its default, its range and its help. */
@NullMarked
package io.alluvium.internal.table.settings;

import org.jspecify.annotations.NullMarked;
