package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** An adapter's output a byte at a time, with its place in the line and a mark to return to. */
final class AdapterInput {
  static final int END = -1;

  /** The indent once something other than white space has been read on the line. */
  static final int MID_LINE = Integer.MAX_VALUE;

  /** How much of a value is quoted when it is set aside. */
  static final int EXCERPT_BYTES = 16 << 10;

  private final InputStream stream;
  private final Runnable beforeWait;
  private byte[] buffer = new byte[64 << 10];
  private int position;
  private int limit;
  private boolean ended;
  private long line = 1;
  private int indent;

  private int mark = -1;
  private int markCapacity;
  private long markLine;
  private int markIndent;
  private String outgrownExcerpt = "";

  /** {@code beforeWait} runs before each read, since any read may block. */
  AdapterInput(InputStream stream, Runnable beforeWait) {
    this.stream = stream;
    this.beforeWait = beforeWait;
  }

  long line() {
    return line;
  }

  int indent() {
    return indent;
  }

  int peek() throws IOException {
    return position < limit ? buffer[position] & 0xFF : peek(0);
  }

  int peek(int ahead) throws IOException {
    while (position + ahead >= limit) {
      if (!fill()) {
        return END;
      }
    }
    return buffer[position + ahead] & 0xFF;
  }

  /** Passes the byte that {@link #peek} has just given. */
  void advance() {
    byte passed = buffer[position++];
    if (passed == '\n' || passed == '\r') {
      line += passed == '\n' ? 1 : 0;
      indent = 0;
    } else if (indent != MID_LINE) {
      indent = passed == ' ' || passed == '\t' ? indent + 1 : MID_LINE;
    }
  }

  /** Passes the text of a string, up to its next quote, backslash or line end, and peeks. */
  int skipPlainText() throws IOException {
    do {
      for (; position < limit; position++) {
        byte next = buffer[position];
        if (next == '"' || next == '\\' || next == '\n' || next == '\r') {
          return next;
        }
      }
    } while (fill());
    return END;
  }

  /** Passes white space and byte-order marks, and peeks. */
  int skipBlank() throws IOException {
    while (true) {
      int next = peek();
      if (isBlank(next)) {
        advance();
      } else if (next == 0xEF && peek(1) == 0xBB && peek(2) == 0xBF) {
        position += 3;
      } else {
        return next;
      }
    }
  }

  /** Passes the white space that has arrived, and tells whether anything else has. */
  boolean hasMoreNow() throws IOException {
    while (hasByteNow() && isBlank(peek())) {
      advance();
    }
    return hasByteNow();
  }

  boolean hasByteNow() throws IOException {
    return position < limit || (!ended && stream.available() > 0);
  }

  static boolean isBlank(int next) {
    return next == ' ' || next == '\t' || next == '\r' || next == '\n';
  }

  static boolean endsLine(int next) {
    return next == '\n' || next == '\r' || next == END;
  }

  /** Keeps what is read from here on, unless it comes to more than {@code capacity} bytes. */
  void mark(int capacity) {
    mark = position;
    markCapacity = capacity;
    markLine = line;
    markIndent = indent;
  }

  void dropMark() {
    mark = -1;
  }

  /** The answer does not depend on where the reads happened to end. */
  boolean holdsMark() {
    return mark >= 0 && position - mark <= markCapacity;
  }

  void returnToMark() {
    position = mark;
    line = markLine;
    indent = markIndent;
    mark = -1;
  }

  /** The bytes since the mark, good until the next read. */
  ByteBuffer marked() {
    return ByteBuffer.wrap(buffer, mark, position - mark);
  }

  /** The start of the text since the mark, also if the mark was outgrown. */
  String excerpt() {
    return mark < 0
        ? outgrownExcerpt
        : new String(buffer, mark, Math.min(position - mark, EXCERPT_BYTES), UTF_8).strip();
  }

  private boolean fill() throws IOException {
    if (ended) {
      return false;
    }
    if (mark >= 0 && position - mark > markCapacity) {
      outgrownExcerpt = excerpt();
      mark = -1;
    }
    int keep = mark >= 0 ? mark : position;
    if (keep > 0) {
      System.arraycopy(buffer, keep, buffer, 0, limit - keep);
      position -= keep;
      limit -= keep;
      mark = mark >= 0 ? 0 : -1;
    } else if (limit == buffer.length) {
      buffer = Arrays.copyOf(buffer, buffer.length + buffer.length / 2);
    }
    beforeWait.run();
    int count = stream.read(buffer, limit, Math.min(buffer.length - limit, 64 << 10));
    ended = count < 0;
    limit += Math.max(count, 0);
    return !ended;
  }
}
