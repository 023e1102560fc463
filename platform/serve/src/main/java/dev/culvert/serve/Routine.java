package dev.culvert.serve;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.proto.wire.WireException;
import dev.culvert.server.api.ErrorReplies;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.tasks.LocalTask;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each process must do for itself again and again, and what it waits for at its start. */
final class Routine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Routine.class);

  private final List<LocalTask> tasks = new CopyOnWriteArrayList<>();
  private final CompletableFuture<RuntimeException> end = new CompletableFuture<>();
  private volatile @Nullable String awaited = "it is starting";
  private volatile boolean closed;

  /**
   * A failure that can pass is logged when it begins. A refusal ends the process, which would
   * otherwise go on taking work that it cannot do.
   */
  void repeat(Duration pause, String name, Runnable work) {
    Runnable guarded =
        () -> {
          try {
            work.run();
          } catch (RuntimeException e) {
            if (!isRefusal(e)) {
              throw new CulvertException(explain(e), true, e);
            }
            end.complete(e);
          }
        };
    tasks.add(LocalTask.every(pause, name, guarded));
  }

  /** Tries until it works or is refused. Meanwhile {@code /readyz} says why it is waiting. */
  <T> T patiently(Supplier<T> work) {
    while (true) {
      try {
        return work.get();
      } catch (RuntimeException e) {
        if (isRefusal(e) || closed) {
          throw e;
        }
        Failure failure = explain(e);
        String reason = failure.message() + ". " + failure.hint();
        if (!reason.equals(awaited)) {
          LOG.warn("Waiting: {}", reason);
        }
        awaited = reason;
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
      }
    }
  }

  void started() {
    awaited = null;
  }

  void requireStarted() {
    String reason = awaited;
    if (reason != null) {
      throw new CulvertException(ErrorCode.UNAVAILABLE, "not ready: " + reason, "");
    }
  }

  /** Waits for the refusal that ends the process. */
  RuntimeException awaitRefusal() {
    return end.join();
  }

  @Override
  public void close() {
    closed = true;
    tasks.forEach(LocalTask::cancel);
  }

  private static boolean isRefusal(RuntimeException e) {
    return WireException.from(e)
        .map(wire -> !wire.failure().getRetryable())
        .orElseGet(() -> e instanceof CulvertException own && own.code() == ErrorCode.CONFLICT);
  }

  private static Failure explain(RuntimeException e) {
    return e instanceof StatusRuntimeException && WireException.from(e).isEmpty()
        ? new Failure(ErrorCode.UNAVAILABLE, "the server went away", "")
        : ErrorReplies.explain(e);
  }
}
