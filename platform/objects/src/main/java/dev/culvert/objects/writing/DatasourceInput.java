package dev.culvert.objects.writing;

import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.values.ObjectId;
import dev.culvert.objects.values.ValueTokens;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * What one datasource says of one key.
 *
 * @param tokens for a row: its key and its mapped values, each in its slot
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
record DatasourceInput(ObjectId id, int source, Kind kind, @Nullable String[] tokens) {
  /** The order in which the inputs of one key take effect. */
  static final Comparator<DatasourceInput> ORDER =
      Comparator.comparingInt(DatasourceInput::source).thenComparing(DatasourceInput::kind);

  /** A changed row of a dataset is a removal and then a row. */
  enum Kind {
    REMOVAL,
    ROW,
    /** A stream's row that does not fit: the object keeps what the stream gave it before. */
    MISFIT,
    /** Says nothing, but has a full sync look at the object. */
    VISIT
  }

  static DatasourceInput of(ObjectId id, int source, Kind kind) {
    return new DatasourceInput(id, source, kind, new String[0]);
  }

  /** A row that has only its key so far. */
  static DatasourceInput row(TypeLayout layout, TypeLayout.Source source, Object key) {
    @Nullable String[] tokens = new String[layout.width()];
    String token = ValueTokens.of(key);
    tokens[layout.primaryKey().index()] = token;
    tokens[TypeLayout.KEY_SLOT] = token.charAt(0) == '"' ? token : '"' + token + '"';
    return new DatasourceInput(layout.idOf(key), source.index(), Kind.ROW, tokens);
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
