/** What a user asks of the ingest job: its options, the pipeline file, and the checked values made of them. */
@NullMarked
package io.alluvium.internal.jobs.pipeline;

import org.jspecify.annotations.NullMarked;
