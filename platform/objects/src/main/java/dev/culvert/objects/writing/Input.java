package dev.culvert.objects.writing;

import dev.culvert.objects.types.Layout;
import dev.culvert.objects.values.ObjectId;
import dev.culvert.objects.values.Tokens;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * What one datasource says of one key.
 *
 * @param tokens for a row: its key and its mapped values, each in its slot
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
record Input(ObjectId id, int source, Kind kind, @Nullable String[] tokens) {
  /** The order in which the inputs of one key take effect. */
  static final Comparator<Input> ORDER =
      Comparator.comparingInt(Input::source).thenComparing(Input::kind);

  /** A changed row of a dataset is a removal and then a row. */
  enum Kind {
    REMOVAL,
    ROW,
    /** A stream's row that does not fit: the object keeps what the stream gave it before. */
    MISFIT,
    /** Says nothing, but has a full sync look at the object. */
    VISIT
  }

  static Input of(ObjectId id, int source, Kind kind) {
    return new Input(id, source, kind, new String[0]);
  }

  /** A row that has only its key so far. */
  static Input row(Layout layout, Layout.Source source, Object key) {
    @Nullable String[] tokens = new String[layout.width()];
    String token = Tokens.of(key);
    tokens[layout.primaryKey().index()] = token;
    tokens[Layout.KEY_SLOT] = token.charAt(0) == '"' ? token : '"' + token + '"';
    return new Input(layout.idOf(key), source.index(), Kind.ROW, tokens);
  }

  /** Roughly, in the heap. */
  long bytes() {
    long bytes = 200;
    for (String token : tokens) {
      bytes += token == null ? 4 : 48 + 2L * token.length();
    }
    return bytes;
  }
}
