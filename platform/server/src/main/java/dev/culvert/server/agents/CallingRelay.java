package dev.culvert.server.agents;

import io.grpc.Context;
import java.util.Objects;

/** The relay whose call the server is answering on this thread. */
public final class CallingRelay {
  private static final Context.Key<String> NAME = Context.key("relay");

  private CallingRelay() {}

  /** The name that its certificate proved, or that of the server in whose process it runs. */
  public static String name() {
    return Objects.requireNonNull(NAME.get(), "the call has passed no gate");
  }

  /** The present context, as that of a call from the named relay. */
  public static Context named(String name) {
    return Context.current().withValue(NAME, name);
  }
}
