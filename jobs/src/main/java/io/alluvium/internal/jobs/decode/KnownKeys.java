package io.alluvium.internal.jobs.decode;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.alluvium.internal.schemas.changes.KeyEncoding;
import io.alluvium.internal.schemas.changes.KeyFormat;
import io.alluvium.internal.table.TableSnapshot;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What a table remembers of how a topic's keys are encoded. Each encoding is a property of its own, so what several
 * writers learn adds up.
 */
public record KnownKeys(TableSnapshot table, String topic, KeyFormat format) {
    private static final String PROPERTY = "alluvium.keys.v1:";

    /** Whether the topic's messages could tell what the table does not know yet. */
    public boolean areWanted() {
        return table.primaryKey().columns().size() == 1
                && format.allowsGuessing()
                && encodings().isEmpty();
    }

    /** The properties that the table lacks to remember these. */
    public Map<String, String> toRemember(Set<KeyEncoding> seen) {
        return seen.stream()
                // A key that seems unrelated may only show that the option is wrong.
                .filter(encoding -> encoding != KeyEncoding.UNRELATED || format == KeyFormat.AUTO)
                .map(this::property)
                .filter(name -> !table.properties().containsKey(name))
                .collect(toMap(name -> name, name -> "true"));
    }

    /** None where the user's word counts instead. */
    Set<KeyEncoding> encodings() {
        return Arrays.stream(KeyEncoding.values())
                .filter(encoding ->
                        format.allowsGuessing() && table.properties().containsKey(property(encoding)))
                .collect(toSet());
    }

    private String property(KeyEncoding encoding) {
        return PROPERTY + topic + ":" + encoding.name().toLowerCase(Locale.ROOT);
    }
}
