package dev.culvert.objects.reading;

import static dev.culvert.fuzz.Target.unlessRefused;
import static dev.culvert.store.errors.ErrorCode.CONFLICT;
import static dev.culvert.store.errors.ErrorCode.INVALID_ARGUMENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.culvert.fuzz.Target;
import dev.culvert.objects.changes.ChangeCursor;
import dev.culvert.objects.types.Restores;
import dev.culvert.objects.types.TypeState;
import dev.culvert.objects.values.ObjectId;
import java.util.List;
import java.util.Optional;

/** Cursors and page tokens read back as they were written, and only for their own type. */
public final class CursorsTarget implements Target {
  private static final String TYPE = "ri.object-type.0123456789.aaaaaaaaaaaaaaaaaaaa";
  private static final String OTHER = "ri.object-type.0123456789.bbbbbbbbbbbbbbbbbbbb";

  @Override
  public void check(byte[] input) {
    String text = new String(input, UTF_8);
    cursor(TYPE, text)
        .ifPresent(
            cursor -> {
              assertThat(cursor.change()).isNotNegative();
              assertThat(cursor(TYPE, cursor.toString())).contains(cursor);
              assertThat(cursor(OTHER, text)).isEmpty();
            });

    for (String token : List.of(text, Hashing.crc32().hashString(TYPE + text, UTF_8) + text)) {
      unlessRefused(() -> PageTokens.read(TYPE, token), INVALID_ARGUMENT)
          .ifPresent(CursorsTarget::readsBack);
    }
    readsBack(ObjectId.of(text));
  }

  private static Optional<ChangeCursor> cursor(String rid, String text) {
    TypeState type =
        new TypeState(
            1,
            rid,
            null,
            9,
            0,
            0,
            List.of(),
            null,
            null,
            0,
            new Restores(List.of(5L), List.of(0xabcL)));
    return unlessRefused(() -> ChangeCursor.parse(type, text), INVALID_ARGUMENT, CONFLICT);
  }

  private static void readsBack(ObjectId id) {
    String token = PageTokens.write(TYPE, id);
    assertThat(PageTokens.read(TYPE, token).bytes()).isEqualTo(id.bytes());
    assertThat(unlessRefused(() -> PageTokens.read(OTHER, token), INVALID_ARGUMENT)).isEmpty();
  }

  @Override
  public List<byte[]> seeds() {
    return Target.texts(
        new ChangeCursor(TYPE, 120).toString(),
        new ChangeCursor(TYPE, 7, 0xabc).toString(),
        PageTokens.write(TYPE, ObjectId.of("WO-1")),
        "-120",
        "AAEC");
  }
}
