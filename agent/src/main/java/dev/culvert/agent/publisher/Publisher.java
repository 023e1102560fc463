package dev.culvert.agent.publisher;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.proto.publishing.PublishKey;
import dev.culvert.proto.publishing.RowParser;
import dev.culvert.proto.v1.AdapterReport;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a publisher. One thread reads and spools, one sends, one syncs and compacts the spool
 * and one times the adapter, so that neither the network nor the disk holds up the others.
 */
final class Publisher implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
  private static final long SYNC_INTERVAL = MILLISECONDS.toNanos(200);
  private static final long WATCH_INTERVAL = MILLISECONDS.toNanos(100);
  private static final long REJECTED_FILE_BYTES = 4 << 20;

  private final Signal signal = new Signal();
  private final CompletableFuture<Summary> outcome = new CompletableFuture<>();
  private final List<Thread> helpers = new CopyOnWriteArrayList<>();
  private final StateDirectory state;
  private final PublisherSettings settings;
  private final Spool spool;
  private final LocalStream local;
  private final Differ differ;
  private final Confirmation confirmation;
  private final Resumption resumption;
  private final RejectedFile rejected;
  private final RowParser parser;
  private final Uplink uplink;
  private volatile boolean inputEnded;

  private interface Task {
    void run() throws IOException;
  }

  /**
   * @param refusals whether the platform turned rows down, as past its limits
   * @param replaced whether another publisher replaced it before it could send all that it read
   */
  record Summary(long rows, long setAside, Path rejectedFile, boolean refusals, boolean replaced) {}

  /** The caller closes {@code state}, after this. */
  Publisher(PublishKey key, PlatformLink platform, StateDirectory state, PublisherSettings settings)
      throws IOException {
    long run = new SecureRandom().nextLong();
    this.state = state;
    this.settings = settings;
    this.spool = new Spool(state.path().resolve("spool"), settings.segmentBytes());
    this.local = new LocalStream(state, spool, signal, run);
    Path scratch = state.path().resolve("array");
    this.differ = new Differ(local, signal, this::unsentBytes, settings.spoolLimit(), scratch);
    this.confirmation =
        new Confirmation(differ, settings.grace(), state.path().resolve("deferred"));
    RunsFile history = new RunsFile(state.path(), run, settings.clock());
    this.resumption = new Resumption(state, spool, local, history);
    this.rejected = new RejectedFile(state.path(), REJECTED_FILE_BYTES, settings.clock());
    this.parser = new RowParser(key.keyFields());
    this.uplink = new Uplink(platform, key, run, state, resumption, local, signal, settings);
  }

  /** Returns once the input has ended and all of it is acknowledged. */
  Summary publish(InputStream input) throws IOException {
    return publish(
        null,
        () -> confirmation.checkGrace(() -> true),
        () -> {
          read(input);
          confirmation.endRun(true);
        });
  }

  /** Returns once the adapter is stopped and all that it printed is acknowledged. */
  Summary publish(Adapter adapter) throws IOException {
    AdapterHealth health = new AdapterHealth(spool, signal);
    Adapter.Listener listener =
        new Adapter.Listener() {
          @Override
          public void read(InputStream output) throws IOException {
            Publisher.this.read(output);
          }

          @Override
          public void ended(boolean succeeded) {
            confirmation.endRun(succeeded);
          }

          @Override
          public void report(AdapterReport report) {
            health.set(report);
          }
        };
    return publish(
        health,
        () -> {
          adapter.checkDuration(listener);
          if (confirmation.checkGrace(adapter::isRunning)) {
            adapter.noteProgress(listener);
          }
        },
        () -> adapter.supervise(listener));
  }

  private Summary publish(@Nullable AdapterHealth health, Runnable watch, Task input)
      throws IOException {
    helpers.add(start("publisher-send", () -> uplink.run(health)));
    helpers.add(
        start(
            "publisher-watch",
            () -> {
              while (true) {
                signal.sleep(WATCH_INTERVAL);
                watch.run();
              }
            }));
    helpers.add(start("publisher-sync", this::keepSpool));
    // Never joined, since nothing can end a read of stdin.
    start(
        "publisher-read",
        () -> {
          signal.await(uplink::hasTried, settings.firstDial().toNanos());
          input.run();
          inputEnded = true;
          signal.raise();
          signal.await(() -> local.isVerified() && unsentBytes() == 0);
          outcome.complete(
              new Summary(
                  confirmation.rows(),
                  rejected.count(),
                  rejected.path(),
                  local.hasRefusals(),
                  resumption.hasSetInputAside() || differ.hasDroppedArray()));
        });
    try {
      return outcome.join();
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw e;
    }
  }

  /** Reads one run of an adapter, or stdin, to its end. */
  private void read(InputStream output) throws IOException {
    new OutputReader(output, parser, uplink::maxRowBytes, confirmation, rejected).readAll();
  }

  /** Whether all the input has been read and spooled. */
  boolean hasReadAll() {
    return inputEnded;
  }

  /** Gives an input that is ending the time to be read and sent. */
  void drain(Duration patience) {
    signal.await(() -> inputEnded && unsentBytes() == 0, patience.toNanos());
  }

  private long unsentBytes() {
    return spool.written() - state.checkpoint().settled();
  }

  /** A disk that fails here may yet take the spool's writes, so sending goes on. */
  private void keepSpool() {
    while (true) {
      try {
        signal.sleep(local.compact() ? 0 : SYNC_INTERVAL);
        spool.sync();
      } catch (IOException e) {
        LOG.warn("Cannot sync or compact the spool in {} ({}).", state.path(), e.getMessage());
        signal.sleep(50 * SYNC_INTERVAL);
      }
    }
  }

  private Thread start(String name, Task task) {
    Runnable guarded =
        () -> {
          try {
            task.run();
          } catch (IOException | RuntimeException | Error e) {
            // Only the first counts: the others are the stop that it causes.
            outcome.completeExceptionally(e);
            signal.stop();
          }
        };
    Thread thread = new Thread(guarded, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void close() throws IOException {
    signal.stop();
    helpers.forEach(helper -> Uninterruptibles.joinUninterruptibly(helper, Duration.ofSeconds(5)));
    local.close();
  }
}
