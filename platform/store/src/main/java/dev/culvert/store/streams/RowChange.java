package dev.culvert.store.streams;

/**
 * A row of a stream is new, has changed or is gone.
 *
 * @param key the text of the key's field, the same for 1, 1.0 and "1"; or a JSON array of the texts
 *     if the key has several fields
 * @param json one compact object in UTF-8, with numbers as the adapter wrote them; of a deleted
 *     row, its last value
 */
@SuppressWarnings("ArrayRecordComponent") // Changes are never compared, and too many to copy.
public record RowChange(String key, byte[] json, boolean deleted) {}
