package dev.culvert.agent.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.publishing.RowParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class OutputReaderTest {
  private static final int ROW_LIMIT = 200;

  /** Notes a row as its key, a complete array as ALL, and what is set aside as ! and its line. */
  private static final class Notes implements OutputReader.Sink, OutputReader.Rejects {
    final List<String> events = new ArrayList<>();
    final List<String> reasons = new ArrayList<>();
    final List<String> texts = new ArrayList<>();
    final Set<KeyId> rejected = new HashSet<>();

    @Override
    public void beginArray() {}

    @Override
    public void row(Row row) {
      events.add((row.deleted() ? "-" : "") + row.key());
    }

    @Override
    public void rejected(KeyId key) {
      rejected.add(key);
    }

    @Override
    public void endArray(boolean complete) {
      if (complete) {
        events.add("ALL");
      }
    }

    @Override
    public void pause() {}

    @Override
    public void setAside(long line, String reason, String text) {
      events.add("!" + line);
      reasons.add(reason);
      texts.add(text);
    }

    Notes read(InputStream output) throws IOException {
      new OutputReader(output, new RowParser(List.of("id")), () -> ROW_LIMIT, this, this).readAll();
      return this;
    }

    List<String> taken() {
      return events.stream().filter(event -> !event.startsWith("!")).toList();
    }
  }

  private static ByteArrayInputStream bytes(String text) {
    return new ByteArrayInputStream(text.replace('\'', '"').getBytes(UTF_8));
  }

  private static Notes read(String text) throws IOException {
    return new Notes().read(bytes(text));
  }

  /** As from an adapter that flushes after each byte. */
  private static Notes trickle(String text) throws IOException {
    InputStream all = bytes(text);
    return new Notes()
        .read(
            new InputStream() {
              @Override
              public int read() throws IOException {
                return all.read();
              }

              @Override
              public int read(byte[] to, int at, int length) throws IOException {
                return all.read(to, at, 1);
              }
            });
  }

  static Stream<Arguments> outputs() {
    String large = "'" + "x".repeat(ROW_LIMIT) + "'";
    String huge = "'" + "x".repeat(300_000) + "'";
    return Stream.of(
        arguments("{'id':1}{'id':2} {'id':1,'_deleted':true}", "1 2 -1"),
        arguments("\uFEFF{'id':1}\r\n\r\n\uFEFF[{'id':2}]\r\n", "1 2 ALL"),
        arguments("{\r\n  'id': 1,\r\n  'v': [\r\n{'id': 9}\r\n]\r\n}\r\n", "1"),
        arguments("{'id':'}]\\'{'}", "}]\"{"),
        arguments("[]\n", "ALL"),
        arguments("[\n]", "ALL"),
        arguments("[\n{'id':1}\n,\n{'id':2}\n]\n", "1 2 ALL"),
        // Log lines between values.
        arguments("WARN retry\n{'id':1}\n", "!1 1"),
        arguments("Traceback:\n  File 'a.py'\nError\n{'id':1}", "!1 1"),
        arguments("got:\n  {'id':1}\n", "!1 1"),
        arguments("50%\r{'id':1}\n", "!1 1"),
        arguments("[INFO] polling\n[{'id':1}]\n[2026-03-01 08:00] done\n[]\n", "!1 1 ALL !3 ALL"),
        arguments("[] nothing to do\n", "!1"),
        arguments("[1] 4711\n{'id':1}", "!1 1"),
        arguments("{'level':'info'}\n[{'id':1}]\n", "!1 1 ALL"),
        arguments(
            "\033[32mINFO\033[0m ready\n  {'id':1}\n\033[Kdone\n[{'id':2}]\n", "!1 1 !3 2 ALL"),
        // Log lines inside an array.
        arguments("[\n  {'id':1},\nWARN slow\n  {'id':2}\n]\n[{'id':3}]", "1 !3 2 3 ALL"),
        arguments("[\n  {'id':1}\n[WARN] slow\n  ,{'id':2}\n]\n", "1 !3 2"),
        // Rows that are cut short.
        arguments("{'id':1,'v'\n{'id':2}\n", "!1 2"),
        arguments("{'id':1,'v':'cut\n{'id':2}\n", "!1 2"),
        arguments("{'id':1,'v':\n{'id':2}\n{'id':3}\n", "!1 2 3"),
        arguments("{'id':1,'v':[\n{'id':2}\n", "!1 2"),
        arguments("{\n  'v': 'cut\n  'parts': [\n    {'id':9}\n  ]\n}\n{'id':2}", "!1 2"),
        // Arrays that must delete nothing.
        arguments("[{'id':1},{'id'", "1 !1"),
        arguments("[{'id':1},{'id':2}", "1 2 !1"),
        arguments("[{'id':1},]", "1 !1"),
        arguments("[{'id':1} {'id':2}]", "1 !1 2"),
        arguments("[{'id':1,'v':NaN},{'v':0},7,{'id':2}]", "!1 !1 !1 2"),
        arguments("[null,{'id':2}]", "!1 2"),
        arguments("[{'id':1,'v':" + large + "},{'id':2}]", "!1 2"),
        arguments("[{'id':1,'v':" + huge + "},{'id':2}]\n[]\n", "!1 2 ALL"),
        arguments("[\n  {'id':1,'v':'cut\n  },\n  {'id':2}\n]\n", "!2 2"),
        arguments("[{'id':1},\n{'id':2}\n{'id':3}\n", "1 2 !1 3"),
        // Arrays that may be the inside of a broken value.
        arguments("{'id':1,'tags':\n[]\n", "!1"),
        arguments("'tags':\n[]\n", "!1"),
        arguments("{'v':'cut\n'a':\n[{'id':1}]\n,'b':\n[]\n}\n[]\n", "!1 1 !4 !6 ALL"),
        arguments("[\n[{'id':1}],\n[{'id':2}]\n]\n", "!1 1 !2 2 !4"),
        arguments("[{'id':1},{'i\n[{'id':1}]\n[{'id':1}]\n", "1 !1 1 1 ALL"),
        // Limits.
        arguments("{'id':1,'v':" + huge + "\n{'id':2}", "!1 2"),
        arguments("{'id':1,'v':" + "[".repeat(100_000) + "\n{'id':2}", "!1 2"),
        arguments("x".repeat(300_000) + "\n{'id':2}", "!1 2"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("outputs")
  void everyRowIsTakenAndOnlyASoundArrayIsComplete(String output, String expected)
      throws IOException {
    Notes notes = read(output);
    assertThat(String.join(" ", notes.events)).isEqualTo(expected);
    assertThat(trickle(output).taken()).isEqualTo(notes.taken());
  }

  @Test
  void whatIsSetAsideComesWithItsTextAndTheReason() throws IOException {
    Notes notes = read("WARN a\r\n  at b\r\n[{'ID':1}]\n{'id':1,'v':'" + "x".repeat(300) + "'}");
    assertThat(notes.texts).startsWith("WARN a\r\n  at b", "{\"ID\":1}");
    assertThat(notes.reasons.get(0)).isEqualTo("it is not JSON");
    assertThat(notes.reasons.get(1)).contains("no key field").endsWith("array deletes nothing");
    assertThat(notes.reasons.get(2)).contains("larger than 200 bytes", "stream-row-bytes");
  }

  @Test
  void aRowThatIsSetAsideNamesItsKeyOnlyIfThatIsCertain() throws Exception {
    KeyId key = new RowParser(List.of("id")).parse(UTF_8.encode("{\"id\":12}")).id();
    for (String row :
        List.of(
            "{'v':NaN,'id':12}",
            "[{'id':'12','v':1,'v':2}]",
            "{'id':12.0 ,'v':'cut",
            "{'v':'" + "x".repeat(ROW_LIMIT) + "','id':12}",
            "{'id':12,'v':'" + "x".repeat(300_000) + "'}")) {
      assertThat(read(row).rejected).as(row).containsExactly(key);
      assertThat(trickle(row).rejected).as(row).containsExactly(key);
    }
    for (String row :
        List.of(
            "{'id':12",
            "{'id':12\n",
            "{'id':'12",
            "{'v':{'id':12}}",
            "{'id':null}",
            "{'id':",
            "{'id'")) {
      assertThat(read(row).rejected).as(row).isEmpty();
    }
  }

  @Test
  void outputInUtf16IsSetAsideUnderThatName() throws IOException {
    for (String encoding : List.of("UTF-16LE", "UTF-16BE")) {
      byte[] output = "\uFEFF{\"id\":1}\r\n[]\r\n".getBytes(encoding);
      Notes notes = new Notes().read(new ByteArrayInputStream(output));
      assertThat(notes.events).containsExactly("!1");
      assertThat(notes.reasons.get(0)).contains("not UTF-8", "UTF-16");
    }
  }

  @Test
  void anArrayThatIsCutAtAnyByteIsNeverComplete() throws IOException {
    for (String array :
        List.of("[{'id':1,'v':[]},{'id':2}]", "[\n{\n'id':1,\n'v':\n[]\n},\n{\n'id':2\n}\n]")) {
      assertThat(read(array).events).containsExactly("1", "2", "ALL");
      for (int length = 1; length < array.length(); length++) {
        Notes notes = read(array.substring(0, length));
        assertThat(notes.events).as(array.substring(0, length)).doesNotContain("ALL");
        assertThat(notes.reasons).isNotEmpty();
      }
    }
  }

  @Test
  void aValueIsHandedOnBeforeMoreIsAskedFor() throws IOException {
    for (String value : List.of("{'id':1}", "[{'id':1}]", "WARN x\n")) {
      Notes notes = new Notes();
      List<String> whenAsked = new ArrayList<>();
      InputStream silence =
          new InputStream() {
            @Override
            public int read() {
              whenAsked.addAll(notes.events);
              return -1;
            }
          };
      notes.read(new SequenceInputStream(bytes(value), silence));
      assertThat(whenAsked).isNotEmpty().isEqualTo(notes.events);
    }
  }

  @Property(tries = 300, seed = "7")
  void noNoiseBetweenRowsLosesOne(@ForAll Random random) throws IOException {
    String alphabet = "{}[]',:\\ x1\t\r\n";
    StringBuilder output = new StringBuilder();
    List<String> keys = new ArrayList<>();
    for (int id = 0; id < 8; id++) {
      random
          .ints(random.nextInt(12), 0, alphabet.length())
          .forEach(n -> output.append(alphabet.charAt(n)));
      // No noise can take both of two rows for a part of itself.
      output.append("\n{'id':'first'}\n{'id':").append(id).append("}\n");
      keys.add(String.valueOf(id));
    }
    assertThat(read(output.toString()).events).as("%s", output).containsSubsequence(keys);
  }
}
