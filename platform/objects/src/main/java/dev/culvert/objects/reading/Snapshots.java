package dev.culvert.objects.reading;

import dev.culvert.objects.types.TypeStates;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Resource;
import java.util.function.Function;

/** Opens a type for reading. Whatever is read, no sync or publish is seen in part. */
public final class Snapshots implements AutoCloseable {
  /**
   * Every read walks an index in the order of the ids. Statistics lag behind a sync or a burst of
   * publishes, and would now and then have the planner scan and sort a whole table for one page.
   */
  private static final String BEGIN =
      """
      SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
      SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off
      """;

  private final Database database;
  private final TypeStates states;
  private final ListingIndexes indexes;

  public Snapshots(Database database, TypeStates states) {
    this.database = database;
    this.states = states;
    indexes = new ListingIndexes(database);
  }

  /** Not within a transaction. The reader is valid only during the call. */
  public <T> T read(Resource type, Function<ObjectReader, T> work) {
    return database.inTransaction(
        handle -> {
          handle.execute(BEGIN);
          return work.apply(
              new ObjectReader(handle, type, states.get(handle, type.rid()), indexes));
        });
  }

  @Override
  public void close() {
    indexes.close();
  }
}
