/** The Delta log as it is stored: actions, their replay, checkpoints and protocol features. */
@NullMarked
package io.alluvium.internal.deltalog;

import org.jspecify.annotations.NullMarked;
