package dev.culvert.datasets;

import org.jdbi.v3.core.Handle;

/** How far each consumer has read a dataset. */
final class Pins {
  private Pins() {}

  static void set(Handle handle, String datasetRid, String consumerRid, long readSequence) {
    handle.execute(
        """
        INSERT INTO dataset_pin VALUES (?, ?, ?)
        ON CONFLICT (dataset_rid, consumer_rid) DO UPDATE SET read_sequence = excluded.read_sequence
        """,
        datasetRid,
        consumerRid,
        readSequence);
  }

  static void remove(Handle handle, String datasetRid, String consumerRid) {
    handle.execute(
        "DELETE FROM dataset_pin WHERE dataset_rid = ? AND consumer_rid = ?",
        datasetRid,
        consumerRid);
  }

  /** Whether a resource that the dataset triggers has yet to read a change, as after a failure. */
  static boolean anyFollowerBehind(Handle handle, String datasetRid) {
    return handle
        .select(
            """
            SELECT EXISTS (
              SELECT FROM dataset d
              JOIN resource_link ON upstream_rid = d.rid AND relation = 'TRIGGERS'
              LEFT JOIN dataset_pin ON dataset_rid = d.rid AND consumer_rid = downstream_rid
              WHERE d.rid = ? AND coalesce(read_sequence, 0) < d.last_change)
            """,
            datasetRid)
        .mapTo(Boolean.class)
        .one();
  }
}
