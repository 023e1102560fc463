package dev.culvert.serve;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.culvert.store.database.Database;
import dev.culvert.store.database.Notifications;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that does one piece of queued work after another, and then waits to be notified of more.
 * It is for work that may take long, and would hold up the scheduler's few threads.
 */
final class Chore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Chore.class);
  private static final Duration POLL = Duration.ofSeconds(1);

  private final Notifications.Watch more;
  private final BooleanSupplier doNext;
  private final ExecutorService thread;

  /** {@code doNext} returns whether there was anything to do. */
  Chore(Database database, String topic, BooleanSupplier doNext) {
    this.doNext = doNext;
    more = database.notifications().watch(topic);
    thread =
        Executors.newSingleThreadExecutor(
            new ThreadFactoryBuilder().setNameFormat(topic).setDaemon(true).build());
    thread.execute(this::work);
  }

  /** The piece in hand gets two seconds to end, and is then interrupted. */
  @Override
  public void close() {
    thread.shutdown();
    more.wake();
    more.close();
    MoreExecutors.shutdownAndAwaitTermination(thread, Duration.ofSeconds(4));
  }

  private void work() {
    try {
      while (!thread.isShutdown()) {
        if (!attempt()) {
          more.await(POLL);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean attempt() {
    try {
      return doNext.getAsBoolean();
    } catch (RuntimeException e) {
      LOG.warn("{} is held up: {}", Thread.currentThread().getName(), e.toString());
      return false;
    }
  }
}
