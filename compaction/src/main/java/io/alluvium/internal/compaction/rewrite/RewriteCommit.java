package io.alluvium.internal.compaction.rewrite;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.alluvium.internal.columnar.type.Schemas;
import io.alluvium.internal.columnar.type.StructType;
import io.alluvium.internal.columnar.type.TypeConflictException;
import io.alluvium.internal.deltalog.CommitConflictException;
import io.alluvium.internal.deltalog.DataFile;
import io.alluvium.internal.table.Commit;
import io.alluvium.internal.table.CommitOutcomeUnknownException;
import io.alluvium.internal.table.Table;
import io.alluvium.internal.table.TableSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits finished steps as one version. There is no lock: a step whose input another writer has taken is left out, and
 * its output is deleted.
 */
public final class RewriteCommit {
    private final List<Rewrite> rewrites;
    private final String operation;
    private final Set<Rewrite> included = Sets.newIdentityHashSet();

    private RewriteCommit(List<Rewrite> rewrites, String operation) {
        this.rewrites = rewrites;
        this.operation = operation;
    }

    /**
     * Returns the rewrites that were committed, as a set by identity. The files of the others are gone, as are all after
     * an exception, unless that is a {@link CommitOutcomeUnknownException}.
     */
    public static Set<Rewrite> commit(Table table, List<Rewrite> rewrites, String operation) {
        RewriteCommit commit = new RewriteCommit(rewrites, operation);
        try {
            table.commit(commit::plan);
        } catch (CommitOutcomeUnknownException e) {
            throw e;
        } catch (CommitConflictException e) {
            commit.included.clear();
        } catch (RuntimeException e) {
            rewrites.forEach(rewrite -> table.discard(rewrite.written().allFiles()));
            throw e;
        } finally {
            rewrites.forEach(rewrite ->
                    rewrite.written().parts().forEach(part -> part.mapping().discard(table)));
        }
        rewrites.stream()
                .filter(rewrite -> !commit.included.contains(rewrite))
                .forEach(rewrite -> table.discard(rewrite.written().allFiles()));
        return commit.included;
    }

    private Commit plan(TableSnapshot snapshot) {
        included.clear();
        Commit commit = Commit.of(operation).dataChange(false);
        Map<DataFile, RoaringBitmap> deletes = new LinkedHashMap<>();
        Set<String> kinds = new TreeSet<>();
        for (Rewrite rewrite : rewrites) {
            Optional<Map<DataFile, RoaringBitmap>> mapped = DeleteMapping.of(rewrite, snapshot)
                    .filter(deleted -> deleted.isEmpty() || snapshot.usesDeletionVectors());
            if (mapped.isPresent() && fits(rewrite.written().schema(), snapshot.schema())) {
                included.add(rewrite);
                deletes.putAll(mapped.get());
                kinds.add(rewrite.step().kind().label());
                commit.metric("numSteps", 1)
                        .remove(Lists.transform(
                                rewrite.step().inputs(),
                                input -> snapshot.file(input.id()).orElseThrow()))
                        .add(rewrite.written().allFiles().stream()
                                .filter(file -> !deletes.containsKey(file))
                                .toList());
            }
        }
        return commit.parameter("steps", String.join(",", kinds))
                .add(snapshot.table().deleteBitmaps().write(deletes, commit));
    }

    /** A restore may have taken columns away or narrowed them since the files were written. */
    private static boolean fits(StructType written, StructType table) {
        try {
            return Schemas.merge(table, written, false).equals(table);
        } catch (TypeConflictException e) {
            return false;
        }
    }
}
