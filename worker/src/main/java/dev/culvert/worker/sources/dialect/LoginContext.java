package dev.culvert.worker.sources.dialect;

import dev.culvert.worker.sources.sockets.SourceLink;
import java.time.Duration;

/** What a dialect needs to connect. */
public record LoginContext(
    SourceConfig source, SourceUrl url, SourceLink link, SessionOptions options) {
  /** How long a connected server may stay silent before the login is through. */
  public static final Duration TIMEOUT = Duration.ofSeconds(20);
}
