package dev.culvert.store.formats;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.Arrays;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;

/** The version of the database's tables. */
public final class Schema {
  private final Flyway flyway;

  private Schema(Flyway flyway) {
    this.flyway = flyway;
  }

  /** Refuses a database that a newer Culvert has written, and changes nothing. */
  public static Schema of(DataSource database) {
    Flyway flyway = Flyway.configure().dataSource(database).load();
    if (Arrays.stream(flyway.info().applied()).anyMatch(each -> !each.getState().isResolved())) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the database was written by a newer version of Culvert",
          "Run that version or a later one.");
    }
    return new Schema(flyway);
  }

  public void bringUpToDate() {
    flyway.migrate();
  }
}
