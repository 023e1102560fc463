package dev.culvert.store.keys;

import java.util.List;

/**
 * What the rotation of one key did.
 *
 * @param unreadable the rids whose secrets the old key could not open, and which must be set again
 */
public record Rotation(String key, int generation, int resealed, List<String> unreadable) {}
