package dev.culvert.server.nodes;

import io.grpc.Context;
import java.util.Optional;

/** The relay whose call the server is answering on this thread. */
public final class CallingRelay {
  private static final Context.Key<String> NAME = Context.key("relay");

  private CallingRelay() {}

  /** The name that its certificate proved; empty for the relay in the server's own process. */
  public static Optional<String> name() {
    return Optional.ofNullable(NAME.get());
  }

  /** The present context, as that of a call from the named relay. */
  public static Context named(String name) {
    return Context.current().withValue(NAME, name);
  }
}
