/** The ingest job: what happens before it starts, its operators, and how it reports. */
@NullMarked
package io.alluvium.internal.jobs.ingest;

import org.jspecify.annotations.NullMarked;
