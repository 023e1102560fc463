package dev.culvert.chaos;

import dev.culvert.packaging.harness.Cluster;
import dev.culvert.testing.FaultProxy;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.nio.file.Path;
import java.util.Optional;

/** An S3 server, which servers and workers reach over one link. */
final class DatasetBucket implements DatasetStorage {
  private final S3Server server = new S3Server(Scratch.freePort());
  private final FaultProxy link = new FaultProxy(server.port());
  private final String location = server.newBucket() + "/datasets";

  @Override
  public Part part() {
    return Part.LINK_TO_S3;
  }

  @Override
  public Cluster.Builder useIn(Cluster.Builder cluster) {
    return cluster.storage(location).env(server.environment(link.port()));
  }

  @Override
  public Path root() {
    return server.path(location);
  }

  @Override
  public Optional<Runnable> strike(Action action) {
    return Victim.link(link).strike(action);
  }

  @Override
  public void close() {
    link.close();
    server.close();
  }
}
