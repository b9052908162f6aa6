/** The job jar's entry point, and what the jobs' options share. */
@NullMarked
package io.alluvium.internal.jobs;

import org.jspecify.annotations.NullMarked;
