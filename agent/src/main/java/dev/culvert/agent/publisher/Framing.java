package dev.culvert.agent.publisher;

import dev.culvert.proto.publishing.RowParser;
import java.io.IOException;
import java.util.Optional;

/**
 * Finds where a value ends by its brackets and quotes alone. A row with a bad number then costs
 * only itself, and one that was cut short is noticed as soon as the next begins.
 */
final class Framing {
  private static final int ESCAPE = 0x1B;
  private static final Optional<String> CUT_SHORT = Optional.of("it is cut short");

  private Framing() {}

  /** Passes the object that starts here; or stops where it breaks, and says how. */
  static Optional<String> passObject(AdapterInput input) throws IOException {
    long objects = 0; // A bit for each open bracket, set for a brace; the innermost is the lowest.
    int depth = 0;
    boolean valueMayStart = true;
    do {
      int next = input.peek();
      switch (next) {
        case AdapterInput.END -> {
          return CUT_SHORT;
        }
        case '{', '[' -> {
          if (!valueMayStart) {
            return input.indent() == 0
                ? CUT_SHORT
                : Optional.of("it is not JSON: a " + (char) next + " is out of place");
          }
          if (++depth > RowParser.MAX_DEPTH) {
            return Optional.of("it is nested more than " + RowParser.MAX_DEPTH + " deep");
          }
          objects = objects << 1 | (next == '{' ? 1 : 0);
          valueMayStart = next == '[';
        }
        case '}', ']' -> {
          if ((objects & 1) != (next == '}' ? 1 : 0)) {
            return Optional.of("it is not JSON: a " + (char) next + " is out of place");
          }
          objects >>>= 1;
          depth--;
          valueMayStart = false;
        }
        case '"' -> {
          if (!reachClosingQuote(input)) {
            return Optional.of("it is cut short inside a string");
          }
          valueMayStart = false;
        }
        case ':' -> valueMayStart = true;
        case ',' -> valueMayStart = (objects & 1) == 0;
        default -> valueMayStart &= AdapterInput.isBlank(next);
      }
      input.advance();
    } while (depth > 0);
    return Optional.empty();
  }

  /** Passes what stands in an array in place of an object: up to a comma, the end or a new line. */
  static void passOtherElement(AdapterInput input) throws IOException {
    int depth = 0;
    for (int next = input.peek(); !AdapterInput.endsLine(next); next = input.peek()) {
      if (depth <= 0 && (next == ',' || next == ']')) {
        return;
      }
      depth += passToken(input, next);
    }
  }

  /** Passes the rest of the line, and returns how many brackets are open after it. */
  static int passLine(AdapterInput input, int openBefore) throws IOException {
    int depth = openBefore;
    boolean afterName = false;
    int last = ' ';
    for (int next = input.peek(); !AdapterInput.endsLine(next); next = input.peek()) {
      depth += passToken(input, next);
      if (!AdapterInput.isBlank(next)) {
        afterName = last == '"' && next == ':';
        last = next;
      }
    }
    // A line that ends in a field's name leaves a value open, wherever its bracket was.
    return Math.max(depth, afterName ? 1 : 0);
  }

  private static int passToken(AdapterInput input, int next) throws IOException {
    if (next == ESCAPE && input.peek(1) == '[') {
      // A terminal's colour code, whose bracket nothing closes.
      input.advance();
    }
    if (next != '"' || reachClosingQuote(input)) {
      input.advance();
    }
    return next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
  }

  /** From an opening quote, stops at the closing one or else at the end of the line. */
  private static boolean reachClosingQuote(AdapterInput input) throws IOException {
    input.advance();
    int next = input.skipPlainText();
    while (next == '\\') {
      input.advance();
      if (!AdapterInput.endsLine(input.peek())) {
        input.advance();
      }
      next = input.skipPlainText();
    }
    return next == '"';
  }
}
