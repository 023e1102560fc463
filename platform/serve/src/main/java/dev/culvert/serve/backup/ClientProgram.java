package dev.culvert.serve.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** A running {@code pg_dump} or {@code pg_restore}. */
final class ClientProgram implements AutoCloseable {
  private final Process process;
  private final CompletableFuture<String> complaints;

  ClientProgram(ProcessBuilder command) throws IOException {
    process = command.start();
    InputStream stderr = process.getErrorStream();
    complaints = CompletableFuture.supplyAsync(() -> text(stderr));
  }

  InputStream output() {
    return process.getInputStream();
  }

  void awaitSuccess(String otherwise, String hint) throws InterruptedException {
    if (process.waitFor() != 0) {
      // Later lines quote the statement or the row.
      String first = complaints.join().lines().findFirst().orElse("it was killed");
      throw new CulvertException(ErrorCode.UNAVAILABLE, otherwise + ": " + first, hint);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private static String text(InputStream in) {
    try {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
