package dev.culvert.chaos;

import dev.culvert.packaging.harness.Cluster;
import java.nio.file.Path;

/** Where a run's datasets lie. */
interface DatasetStorage extends Victim, AutoCloseable {
  /** What the schedule calls it. */
  Part part();

  Cluster.Builder useIn(Cluster.Builder cluster);

  /** The folder in which this process finds the files. */
  Path root();

  @Override
  void close();
}
