package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.proto.publishing.BadRowException;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.publishing.RowParser;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one run of an adapter, holding one row at a time. It takes every row that it can, and calls
 * an array complete only if there is no doubt about it, since a complete array deletes.
 */
final class OutputReader {
  private static final Logger LOG = LoggerFactory.getLogger(OutputReader.class);
  private static final String NOT_JSON = "it is not JSON";
  private static final String UTF_16 = "it is not UTF-8 (Windows PowerShell's > writes UTF-16)";
  private static final String NOT_ROWS = "it is not an array of objects";
  private static final String SPOILS = ", so its array deletes nothing";
  private static final Pattern SCALAR =
      Pattern.compile("(?s)\\[\\s*(null|true|false|[-0-9.]+|\".*\")");

  /** Indentation and escapes make a row's text larger than the row. */
  private static final int TEXT_PER_ROW_BYTE = 4;

  /** Where what is read goes. */
  interface Sink {
    void beginArray();

    /** A row, of the array if one has begun and not ended. */
    void row(Row row);

    /** The last row was a value of its own, and not part of an array, even a broken one. */
    default void endSingleRow() {}

    /** What was printed for this key has been set aside. No array is open. */
    void rejected(KeyId key);

    /** If {@code complete}, the rows since {@link #beginArray} are all the rows there are. */
    void endArray(boolean complete);

    /** The adapter may now be silent for any length of time. */
    void pause();
  }

  /** Where what cannot be read goes. */
  interface Rejects {
    void setAside(long line, String reason, String text);
  }

  private final AdapterInput input;
  private final RowParser parser;
  private final IntSupplier maxRowBytes;
  private final Sink sink;
  private final Rejects rejects;

  /** How many brackets of broken values may be open around the next value. */
  private int unclosed;

  /** Whether the sink has an array that has been faultless so far. */
  private boolean arrayIsSound;

  OutputReader(
      InputStream output, RowParser parser, IntSupplier maxRowBytes, Sink sink, Rejects rejects) {
    this.input = new AdapterInput(output, sink::pause);
    this.parser = parser;
    this.maxRowBytes = maxRowBytes;
    this.sink = sink;
    this.rejects = rejects;
  }

  void readAll() throws IOException {
    try {
      boolean afterValue = false;
      for (int next = input.skipBlank(); next != AdapterInput.END; next = input.skipBlank()) {
        if (next == ',') {
          unclosed = Math.max(unclosed, 1);
        } else if (afterValue && next != ']' && next != '}') {
          // Inside a value, only a comma or a closing bracket could have come next.
          unclosed = 0;
        }
        if (next == '{') {
          afterValue = readObject(-1);
        } else if (next == '[') {
          afterValue = readArray();
        } else {
          afterValue = false;
          skipText(next >= 0xFE ? UTF_16 : NOT_JSON, -1);
        }
      }
    } finally {
      endArray(false);
    }
    sink.pause();
  }

  /** Returns whether the object's end was found. {@code rowIndent} is as for {@link #skipText}. */
  private boolean readObject(int rowIndent) throws IOException {
    long line = input.line();
    int limit = maxRowBytes.getAsInt();
    input.mark((int) Math.min(1 << 30, (long) TEXT_PER_ROW_BYTE * limit));
    Optional<String> broken = Framing.passObject(input);
    if (!input.holdsMark()) {
      rejectRow(line, tooLarge(limit));
      if (broken.isPresent()) {
        unclosed++;
        if (input.indent() != 0) {
          skipText(broken.get(), rowIndent);
        }
      }
    } else if (broken.isPresent()) {
      Optional<KeyId> key = markedKey();
      // The lines that it swallowed may be rows of their own.
      input.returnToMark();
      skipText(broken.get(), rowIndent, () -> key.ifPresent(sink::rejected));
    } else {
      takeRow(line, limit, rowIndent < 0);
    }
    input.dropMark();
    return broken.isEmpty();
  }

  private void takeRow(long line, int limit, boolean single) {
    try {
      Row row = parser.parse(input.marked());
      if (row.json().length > limit) {
        rejectRow(line, tooLarge(limit));
      } else {
        sink.row(row);
        if (single) {
          sink.endSingleRow();
        }
      }
    } catch (BadRowException e) {
      rejectRow(line, String.valueOf(e.getMessage()));
    }
  }

  private void rejectRow(long line, String reason) {
    setAside(line, reason, input.excerpt());
    markedKey().ifPresent(sink::rejected);
  }

  private Optional<KeyId> markedKey() {
    return parser.findKey(
        input.holdsMark() ? UTF_8.decode(input.marked()).toString() : input.excerpt());
  }

  private static String tooLarge(int limit) {
    return "it is larger than " + limit + " bytes (the platform's limit stream-row-bytes)";
  }

  /** Returns whether the array's end was found. */
  private boolean readArray() throws IOException {
    long line = input.line();
    if (!looksLikeRows()) {
      skipText(NOT_ROWS, -1);
      return false;
    }
    boolean mayBeInside = unclosed > 0;
    sink.beginArray();
    arrayIsSound = true;
    input.advance();
    boolean empty = input.skipBlank() == ']';
    if (!readElements(line)) {
      unclosed++;
      return false;
    }
    boolean doubtful = mayBeInside || !standsAlone(empty);
    if (doubtful && arrayIsSound) {
      LOG.warn("The array at line {} may be part of other text, so it deletes nothing.", line);
    }
    endArray(!doubtful);
    return true;
  }

  /** Tells an array from a log line such as {@code [INFO] ready}, and stays where it is. */
  private boolean looksLikeRows() throws IOException {
    if (startsArray(0)) {
      return true;
    }
    input.mark(Integer.MAX_VALUE);
    input.advance();
    for (int n = 0; n < 1000 && input.peek() != ',' && !AdapterInput.endsLine(input.peek()); n++) {
      input.advance();
    }
    boolean rows = input.peek() == ',' && SCALAR.matcher(input.excerpt()).matches();
    input.returnToMark();
    return rows;
  }

  private boolean startsArray(int at) throws IOException {
    int ahead = at + 1;
    while (ahead < 1000 && (input.peek(ahead) == ' ' || input.peek(ahead) == '\t')) {
      ahead++;
    }
    int first = input.peek(ahead);
    return first == '{' || first == ']' || AdapterInput.endsLine(first);
  }

  /** Reads through the closing bracket; or returns false at what follows an array cut short. */
  private boolean readElements(long line) throws IOException {
    int rowIndent = AdapterInput.MID_LINE;
    int last = '[';
    boolean broke = false;
    while (true) {
      int next = input.skipBlank();
      boolean anotherValue =
          input.indent() == 0 && (next == '[' ? startsArray(0) : next == '{' && last == '}');
      if (next == AdapterInput.END || anotherValue) {
        if (!broke) {
          endArray(false);
          setAside(line, "the array is cut short, so it deletes nothing", "");
        }
        return false;
      }
      boolean misplaced = next == ',' ? last != '}' : next == ']' ? last == ',' : last == '}';
      if (misplaced && arrayIsSound && (next == ',' || next == ']' || next == '{')) {
        setAside(input.line(), "a comma is missing or out of place", "");
      }
      if (next == ']' || next == ',') {
        input.advance();
        last = next;
        if (next == ']') {
          return true;
        }
      } else if (next == '{') {
        rowIndent = input.indent() == AdapterInput.MID_LINE ? 0 : input.indent();
        boolean whole = readObject(rowIndent);
        broke |= !whole;
        last = whole ? '}' : '?';
      } else if (input.indent() == AdapterInput.MID_LINE) {
        input.mark(AdapterInput.EXCERPT_BYTES);
        Framing.passOtherElement(input);
        setAside(input.line(), "it is not an object", input.excerpt());
        input.dropMark();
        last = '?';
      } else {
        skipText(NOT_JSON, rowIndent);
      }
    }
  }

  /** Whether an array's line ends with it. Only an empty one is worth waiting to be sure of. */
  private boolean standsAlone(boolean empty) throws IOException {
    while (empty || input.hasByteNow()) {
      int next = input.peek();
      if (next != ' ' && next != '\t') {
        return AdapterInput.endsLine(next) || next == '{' || (next == '[' && startsArray(0));
      }
      input.advance();
    }
    return true;
  }

  /**
   * Sets lines aside up to one where reading can go on.
   *
   * @param rowIndent how far the rows of the array being read are indented; -1 outside an array
   */
  private void skipText(String reason, int rowIndent) throws IOException {
    skipText(reason, rowIndent, () -> {});
  }

  /** Runs {@code beforeWait} each time that it has set something aside and may have to wait. */
  private void skipText(String reason, int rowIndent, Runnable beforeWait) throws IOException {
    int depth = unclosed;
    boolean resumed = false;
    while (!resumed) {
      long line = input.line();
      input.mark(AdapterInput.EXCERPT_BYTES);
      do {
        depth = Framing.passLine(input, depth);
      } while (input.hasMoreNow() && !resumes(input.skipBlank(), depth, rowIndent));
      setAside(line, reason, input.excerpt());
      input.dropMark();
      beforeWait.run();
      resumed = resumes(input.skipBlank(), depth, rowIndent);
    }
    if (rowIndent < 0) {
      unclosed = depth;
    }
  }

  private boolean resumes(int next, int depth, int rowIndent) {
    boolean opens = next == '{' || next == '[';
    if (next == AdapterInput.END || (opens && input.indent() == 0)) {
      return true;
    }
    return rowIndent < 0
        ? opens && depth == 0
        : (next == '{' || next == ']' || next == ',') && input.indent() <= rowIndent;
  }

  private void setAside(long line, String reason, String text) {
    rejects.setAside(line, arrayIsSound ? reason + SPOILS : reason, text);
    endArray(false);
  }

  /** The rows of an array that can no longer be complete go on as single rows. */
  private void endArray(boolean complete) {
    if (arrayIsSound) {
      arrayIsSound = false;
      sink.endArray(complete);
    }
  }
}
