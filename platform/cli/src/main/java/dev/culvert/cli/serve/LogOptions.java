package dev.culvert.cli.serve;

import java.util.Set;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** The options of {@code serve} that say how it logs. */
final class LogOptions {
  /** Call it before anything is logged. */
  void apply(Set<ProcessRole> roles) {
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
  }
}
