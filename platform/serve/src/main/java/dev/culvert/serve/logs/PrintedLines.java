package dev.culvert.serve.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import org.slf4j.Logger;

/** Logs each line that is written to it. */
final class PrintedLines extends OutputStream {
  private final Logger log;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();

  PrintedLines(Logger log) {
    this.log = log;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    for (int i = offset; i < offset + length; i++) {
      write(bytes[i]);
    }
  }

  @Override
  public void write(int next) {
    if (next == '\n') {
      log.warn("{}", line.toString(UTF_8));
      line.reset();
    } else {
      line.write(next);
    }
  }
}
