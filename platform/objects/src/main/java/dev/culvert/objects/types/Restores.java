package dev.culvert.objects.types;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * The times that a type's history was set back by a restore. Clients may hold cursors and versions
 * from the history that was lost, and those must not come to mean something else. A restore is
 * known by its time in microseconds, which no restore of the same backup shares, and which is above
 * any version that an object can have reached.
 *
 * @param afterChanges for each restore, oldest first, the last change that it brought back
 */
public record Restores(List<Long> afterChanges, List<Long> times) {
  static Restores of(ResultSet row) throws SQLException {
    return new Restores(longs(row, "restored_after"), longs(row, "restored_at"));
  }

  /** The last restore before the change of this number was made, or 0. */
  public long before(long change) {
    for (int i = times.size() - 1; i >= 0; i--) {
      if (afterChanges.get(i) < change) {
        return times.get(i);
      }
    }
    return 0;
  }

  /** The version that follows: one that the object has not had in any lost history. */
  public long versionAfter(long version) {
    return Math.max(version, before(Long.MAX_VALUE)) + 1;
  }

  private static List<Long> longs(ResultSet row, String column) throws SQLException {
    return List.of((Long[]) row.getArray(column).getArray());
  }
}
