/** What to rewrite and why, as a pure function of rowgroups, settings and time. */
@NullMarked
package io.alluvium.internal.compaction.policy;

import org.jspecify.annotations.NullMarked;
