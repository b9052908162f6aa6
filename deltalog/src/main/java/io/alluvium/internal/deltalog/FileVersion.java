package io.alluvium.internal.deltalog;

import org.jspecify.annotations.Nullable;

/** A file with one set of deleted rows, which is what {@code add} and {@code remove} actions are matched by. */
public record FileVersion(String id, @Nullable DeletionVector vector) {}
