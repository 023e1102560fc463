package dev.culvert.worker.sources;

import java.time.Duration;

/** What a dialect needs to connect. */
public record Login(Source source, SourceUrl url, SourceLink link, SessionOptions options) {
  /** How long a connected server may stay silent before the login is through. */
  public static final Duration TIMEOUT = Duration.ofSeconds(20);
}
