package dev.culvert.chaos;

import dev.culvert.testing.Daemon;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * One of Culvert's programs, kept running as a service manager would. It may refuse to start while
 * what it needs is away; once it has been ready, it has no excuse to end.
 */
final class Service implements Victim {
  private final String name;
  private final Supplier<Daemon> start;
  private final BooleanSupplier ready;
  private volatile Daemon daemon;
  private volatile boolean wasReady;
  private volatile int endsOfItsOwn;
  private boolean struck;

  Service(String name, Daemon running, Supplier<Daemon> start, BooleanSupplier ready) {
    this.name = name;
    this.daemon = running;
    this.start = start;
    this.ready = ready;
  }

  /** Call it often. */
  synchronized void supervise() {
    if (struck) {
      return;
    }
    if (!daemon.process().isAlive()) {
      endsOfItsOwn = endsOfItsOwn + (wasReady ? 1 : 0);
      restart();
    } else if (!wasReady) {
      wasReady = ready.getAsBoolean();
    }
  }

  @Override
  public synchronized Optional<Runnable> strike(Action action) {
    if (!isUp()) {
      return Optional.empty();
    }
    struck = true;
    switch (action) {
      case KILL -> daemon.kill();
      case RESTART -> daemon.close();
      default -> daemon.signal("STOP");
    }
    return Optional.of(() -> heal(action));
  }

  boolean isUp() {
    return wasReady && daemon.process().isAlive();
  }

  int endsOfItsOwn() {
    return endsOfItsOwn;
  }

  String name() {
    return name;
  }

  Daemon daemon() {
    return daemon;
  }

  private synchronized void heal(Action action) {
    struck = false;
    if (action == Action.PAUSE) {
      daemon.signal("CONT");
    } else {
      restart();
    }
  }

  private void restart() {
    wasReady = false;
    daemon = start.get();
  }
}
