package dev.culvert.worker.sources.sqlserver;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** A pair of streams that carry a handshake, and then lead to another pair. */
final class SwitchedStreams {
  private final Replies replies;
  private ByteArrayInputStream unread = new ByteArrayInputStream(new byte[0]);
  private volatile @Nullable InputStream from;
  private volatile OutputStream to;

  /** Gives the next bytes to be read, until the switch. */
  @FunctionalInterface
  interface Replies {
    byte[] next() throws IOException;
  }

  SwitchedStreams(OutputStream requests, Replies replies) {
    this.to = requests;
    this.replies = replies;
  }

  /** What is left of the last reply is still read first. */
  void switchTo(InputStream input, OutputStream output) {
    from = input;
    to = output;
  }

  InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        return source().read();
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return source().read(bytes, offset, length);
      }
    };
  }

  OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int octet) throws IOException {
        to.write(octet);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        to.write(bytes, offset, length);
      }

      @Override
      public void flush() throws IOException {
        to.flush();
      }
    };
  }

  private InputStream source() throws IOException {
    while (unread.available() == 0) {
      InputStream switched = from;
      if (switched != null) {
        return switched;
      }
      unread = new ByteArrayInputStream(replies.next());
    }
    return unread;
  }
}
