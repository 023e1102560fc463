package dev.culvert.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.TextLayout;
import dev.culvert.cli.objects.Staleness;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Answer one SELECT over live objects and, for developers, datasets.",
    footer = {
      "%nExamples:",
      "  culvert sql 'SELECT status, count(*) FROM WorkOrder GROUP BY ALL'",
      "  culvert sql 'SELECT * FROM \"stock-moves\" LIMIT 5'",
      "  culvert sql - < report.sql"
    })
public final class SqlCommand implements Runnable {
  private final Cli cli;

  @Parameters(paramLabel = "SELECT", description = "In DuckDB's dialect; - is standard input.")
  private String sql = "-";

  public SqlCommand(Cli cli) {
    this.cli = cli;
  }

  @Override
  public void run() {
    JsonNode answer =
        cli.api("sql").body(sql.equals("-") ? cli.read("-") : sql.getBytes(UTF_8)).post();
    cli.print(answer, () -> table(answer));
    Staleness.note(cli, answer.path("sync"));
  }

  private static String table(JsonNode answer) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(
        answer
            .path("columns")
            .valueStream()
            .map(column -> TextLayout.cell(column.path("name")))
            .toList());
    answer.path("rows").forEach(row -> lines.add(row.valueStream().map(TextLayout::cell).toList()));
    return TextLayout.grid(lines);
  }
}
