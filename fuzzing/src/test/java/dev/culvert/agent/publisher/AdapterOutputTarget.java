package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.culvert.fuzz.Target;
import dev.culvert.fuzz.Trickle;
import dev.culvert.proto.publishing.BadRowException;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.publishing.RowParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An adapter's output gives the same rows and rejected keys however it is cut into reads. If
 * Jackson finds nothing but rows in it, those are the rows. An array that deletes is one that
 * Jackson finds whole.
 */
public final class AdapterOutputTarget implements Target {
  private static final int ROW_BYTES = 48;
  private static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

  private final JsonFactory jackson = RowParser.newJsonFactory();
  private final RowParser parser = new RowParser(List.of("id"));

  private final class Reading implements OutputReader.Sink, OutputReader.Rejects {
    private final List<String> rows = new ArrayList<>();
    private final List<List<String>> wholeArrays = new ArrayList<>();
    private final Set<KeyId> rejected = new HashSet<>();
    private int arrayStart;
    private int setAside;

    Reading(InputStream output) throws IOException {
      new OutputReader(output, parser, () -> ROW_BYTES, this, this).readAll();
    }

    @Override
    public void beginArray() {
      arrayStart = rows.size();
    }

    @Override
    public void row(Row row) {
      assertThat(row.json().length).isLessThanOrEqualTo(ROW_BYTES);
      rows.add(text(row));
    }

    @Override
    public void rejected(KeyId key) {
      assertThat(setAside).isPositive();
      rejected.add(key);
    }

    @Override
    public void endArray(boolean complete) {
      if (complete) {
        wholeArrays.add(List.copyOf(rows.subList(arrayStart, rows.size())));
      }
    }

    @Override
    public void pause() {}

    @Override
    public void setAside(long line, String reason, String text) {
      setAside++;
    }
  }

  @Override
  public void check(byte[] input) throws IOException {
    Reading atOnce = new Reading(new ByteArrayInputStream(input));
    Reading trickled = new Reading(new Trickle(input));
    assertThat(trickled.rows).isEqualTo(atOnce.rows);
    assertThat(trickled.rejected).isEqualTo(atOnce.rejected);

    // A character for each byte, so that Jackson's places are the input's.
    String output = new String(input, ISO_8859_1);
    rows(output, true)
        .ifPresent(
            expected -> {
              assertThat(atOnce.rows).isEqualTo(expected);
              assertThat(atOnce.setAside + trickled.setAside).isZero();
            });

    if (!atOnce.wholeArrays.isEmpty() || !trickled.wholeArrays.isEmpty()) {
      // Joined files have these between the rows of an array too.
      String plain = output.replace(BYTE_ORDER_MARK, "");
      List<List<String>> arrays = new ArrayList<>();
      for (int at = plain.indexOf('['); at >= 0; at = plain.indexOf('[', at + 1)) {
        rows(plain.substring(at), false).ifPresent(arrays::add);
      }
      Stream.concat(atOnce.wholeArrays.stream(), trickled.wholeArrays.stream())
          .map(rows -> rows.stream().map(row -> row.replace("\uFEFF", "")).toList())
          .forEach(rows -> assertThat(arrays).contains(rows));
    }
  }

  /** The rows of every value of the text, or of its first, unless something else is among them. */
  private Optional<List<String>> rows(String text, boolean all) {
    List<String> rows = new ArrayList<>();
    try (JsonParser json = jackson.createParser(text)) {
      for (JsonToken first = json.nextToken(); first != null; ) {
        if (first != JsonToken.START_ARRAY) {
          rows.add(row(text, json, all));
        } else {
          while (json.nextToken() != JsonToken.END_ARRAY) {
            rows.add(row(text, json, all));
          }
        }
        first = all ? json.nextToken() : null;
      }
      return Optional.of(rows);
    } catch (IOException | BadRowException e) {
      return Optional.empty();
    }
  }

  private String row(String text, JsonParser json, boolean mustFit)
      throws IOException, BadRowException {
    int start = (int) json.currentTokenLocation().getCharOffset();
    int end = (int) json.skipChildren().currentTokenLocation().getCharOffset() + 1;
    if (mustFit && end - start > ROW_BYTES) {
      throw new IOException("this row may be set aside for its size");
    }
    return text(parser.parse(ByteBuffer.wrap(text.substring(start, end).getBytes(ISO_8859_1))));
  }

  private static String text(Row row) {
    return (row.deleted() ? "-" : "") + new String(row.json(), UTF_8);
  }

  @Override
  public List<byte[]> seeds() {
    return Target.texts(
        Stream.of(
                "\uFEFF{'id':1}\r\n{'id':'}\\'','_deleted':true} [{'id':2},{'id':3,'v':[{}]}]\n[]\n",
                "[\n  {\n    'id': 1,\n    'v': [1, 2]\n  },\n  {'id': 2}\n]\n",
                "[INFO] up\n\033[32mok\033[0m\n{'id':1,'v':\n[{'id':2}]\n[null,7,{'id':3}]\n'a':\n[]",
                "{'id':1," + " ".repeat(180) + "'v':2}\n[{'id':2,'v':'" + "x".repeat(40) + "'}]")
            .map(seed -> seed.replace('\'', '"'))
            .toArray(String[]::new));
  }
}
