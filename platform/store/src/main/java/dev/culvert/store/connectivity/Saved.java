package dev.culvert.store.connectivity;

import java.util.List;

/** What a put stored, with what else it did that the user should hear of. */
public record Saved<T>(T value, List<String> warnings) {}
