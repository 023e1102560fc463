package dev.culvert.store.connectivity;

/**
 * Stands for a set of rows in any order.
 *
 * @param sum of the rows' 64-bit hashes, overflowing; zero if they were only counted
 */
public record ResultDigest(long rows, long sum) {
  public static final ResultDigest EMPTY = new ResultDigest(0, 0);

  public ResultDigest minus(ResultDigest other) {
    return new ResultDigest(rows - other.rows, sum - other.sum);
  }
}
