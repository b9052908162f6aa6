package io.alluvium.internal.cli.advise;

/**
 * One piece of advice. The components' names, and the names of findings, are a promise to scripts.
 *
 * @param finding such as {@code trimmed-rowgroups}
 * @param command a line for a POSIX shell
 */
public record Finding(String finding, String evidence, String command) {}
