package dev.culvert.proto.publishing;

/**
 * A row in the one form in which rows are compared, sent and stored.
 *
 * @param key the text of the key's field, or a JSON array of the texts if there are several
 * @param json UTF-8 without white space, with the fields of each object in order of name
 * @param hash the first 64 bits of the SHA-256 of {@code json}
 * @param deleted whether it had {@code "_deleted": true}, a field that {@code json} leaves out
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are compared by hash, and too many to copy.
public record Row(KeyId id, String key, byte[] json, long hash, boolean deleted) {
  /** The hash of a key whose latest row was rejected, from which any good row differs. */
  public static final long REJECTED_HASH = 0;
}
