package io.alluvium.internal.jobs.replay;

import io.alluvium.internal.jobs.decode.Recipe;
import io.alluvium.internal.jobs.decode.RowMaker;

/**
 * How one topic's messages are decoded.
 *
 * @param now with the replay's options
 * @param before as ingest did it
 */
record TopicReplay(Recipe recipe, RowMaker now, RowMaker before) {}
