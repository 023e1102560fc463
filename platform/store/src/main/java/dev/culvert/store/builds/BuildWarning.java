package dev.culvert.store.builds;

import org.jspecify.annotations.Nullable;

/** Something that a successful build wants known, with the number of values that it concerns. */
public record BuildWarning(String code, @Nullable String column, long count, String message) {}
