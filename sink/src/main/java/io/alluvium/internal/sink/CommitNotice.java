package io.alluvium.internal.sink;

import io.alluvium.internal.storage.TableLocation;
import java.io.Serializable;

/**
 * Sent for each table after every checkpoint's commit, whether or not there was anything to commit.
 *
 * @param lagging whether ingest is behind its input, and so needs the processors
 */
public record CommitNotice(TableLocation table, boolean lagging) implements Serializable {}
