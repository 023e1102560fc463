package dev.culvert.agent.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** A command's result: text for people, or one JSON object under {@code --json}. */
public final class Output {
  private final PrintWriter out;
  private final boolean json;

  /** Writes the fields of an object that is already open. */
  public interface Fields {
    void write(JsonGenerator json) throws IOException;
  }

  public Output(PrintWriter out, boolean json) {
    this.out = out;
    this.json = json;
  }

  /** Works under any root command that has an inherited {@code --json}. */
  public static Output of(CommandSpec command) {
    boolean json = false;
    for (CommandLine each = command.commandLine(); each != null; each = each.getParent()) {
      json |= each.getParseResult().hasMatchedOption("--json");
    }
    return new Output(command.commandLine().getOut(), json);
  }

  public void print(String text, Fields fields) {
    if (json) {
      out.println(toJson(fields));
    } else if (!text.isEmpty()) {
      out.println(text);
    }
    out.flush();
  }

  /** One object on one line. */
  public static String toJson(Fields fields) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
