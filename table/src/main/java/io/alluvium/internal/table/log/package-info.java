/** The Delta log as it is stored: actions, their replay, checkpoints and protocol features. */
@NullMarked
package io.alluvium.internal.table.log;

import org.jspecify.annotations.NullMarked;
