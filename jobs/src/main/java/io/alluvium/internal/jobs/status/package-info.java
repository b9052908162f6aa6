/** Whether a table keeps up with its topics, from the table and Kafka alone: no job is asked, as it may be dead. */
@NullMarked
package io.alluvium.internal.jobs.status;

import org.jspecify.annotations.NullMarked;
