package io.alluvium.internal.deltalog.versions;

import com.google.common.util.concurrent.Uninterruptibles;
import io.alluvium.internal.deltalog.CommitOutcomeUnknownException;
import io.alluvium.internal.deltalog.LogEntry;
import io.alluvium.internal.errors.AlluviumException;
import io.alluvium.internal.storage.StoredFile;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tries to make an entry its version. It assumes only that storage gives each name to one writer. So it has failed for
 * certain once a rival's entry is seen under that name, and never before: a write that reported an error may still
 * land. Once its own entry is there, nothing is thrown, since callers delete their files when a commit fails.
 *
 * @param withFiles whether the log reads entries whole
 * @param confirmed is told of the entry's file if that is read back
 */
record Claim(LogFolder folder, LogEntry entry, boolean withFiles, Consumer<StoredFile> confirmed) {
    private static final Logger LOG = LoggerFactory.getLogger(Claim.class);
    private static final int MAX_STORAGE_ERRORS = 4;

    /** Returns false if a rival has the version. */
    boolean make() {
        byte[] content = entry.toBytes();
        for (int errors = 1; ; errors++) {
            IOException failure = new IOException("the entry that took its place cannot be found");
            AlluviumException refusal = null;
            try {
                if (folder.storage().createIfAbsent(DeltaLog.commitPath(entry.version()), content)) {
                    return !isOverwritten();
                }
            } catch (AlluviumException e) {
                refusal = e;
                failure = new IOException(e.getMessage(), e);
            } catch (IOException | RuntimeException | Error e) {
                failure = new IOException(e instanceof Error ? e.toString() : e.getMessage(), e);
            }
            boolean absent = false;
            try {
                Optional<Boolean> own = readBack();
                if (own.isPresent()) {
                    return own.get();
                }
                absent = true;
            } catch (IOException | RuntimeException | Error e) {
                failure.addSuppressed(e);
            }
            if (refusal != null && absent && errors == 1) {
                throw refusal;
            }
            if (errors == MAX_STORAGE_ERRORS) {
                throw new CommitOutcomeUnknownException(folder.location(), entry.version(), failure);
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10L << errors));
        }
    }

    /** Whether an engine that does not claim versions atomically has already replaced an entry that was created. */
    private boolean isOverwritten() {
        try {
            return !readBack().orElse(true);
        } catch (IOException | RuntimeException | Error e) {
            LOG.debug("Could not read back version {} of {}", entry.version(), folder.location(), e);
            return false;
        }
    }

    /** Whether the version holds this entry; empty if it is free. */
    private Optional<Boolean> readBack() throws IOException {
        CommitFile found = folder.commit(entry.version()).orElse(null);
        if (found == null) {
            return Optional.empty();
        }
        boolean own = found.entry(withFiles).info().id().equals(entry.info().id());
        if (own) {
            confirmed.accept(found.stored());
        }
        return Optional.of(own);
    }
}
