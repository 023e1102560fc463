package dev.culvert.cli.automations;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.cli.client.TextLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Automations and runs in words and tables. */
final class AutomationText {
  private static final int KEYS_SHOWN = 3;

  private AutomationText() {}

  static String dryRun(JsonNode automation) {
    StringJoiner lines = new StringJoiner("\n");
    lines.add("The automation " + cell(automation, "/apiName") + " would be accepted.");
    if (automation.path("condition").has("objectType")) {
      lines.add(
          "Objects in its set now: "
              + cell(automation, "/matching")
              + (isTimed(automation) ? "." : ". Those that are there already do not fire."));
    }
    return lines.add(next(automation)).toString();
  }

  static String secret(JsonNode automation) {
    return automation.has("secret")
        ? "\nIts calls are signed with this secret, which is not shown again:\n"
            + cell(automation, "/secret")
        : "";
  }

  static String list(JsonNode automations) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of("NAME", "CONDITION", "STATE", "RUNS IN 24 H", "PENDING", "FAILED", "LAST RUN"));
    for (JsonNode each : automations) {
      String active = each.path("warnings").isEmpty() ? "active" : "active, with warnings";
      rows.add(
          List.of(
              cell(each, "/apiName"),
              isTimed(each)
                  ? cell(each, "/condition/cron")
                  : cell(each, "/condition/objectType") + " " + cell(each, "/condition/on"),
              each.path("paused").asBoolean() ? "paused" : active,
              cell(each, "/activity/runsLastDay"),
              cell(each, "/activity/pendingRuns"),
              cell(each, "/activity/failedRuns"),
              cell(each, "/activity/lastRunAt")));
    }
    return TextLayout.grid(rows);
  }

  static String show(JsonNode automation) {
    StringJoiner lines = new StringJoiner("\n");
    automation.path("warnings").forEach(warning -> lines.add("warning: " + warning.asText()));
    if (automation.at("/activity/failedRuns").asLong() > 0) {
      lines.add(
          "Failed runs: %s. See them: culvert automations runs %s --status FAILED"
              .formatted(cell(automation, "/activity/failedRuns"), cell(automation, "/apiName")));
    }
    lines.add(
        "In the last 24 hours: runs %s, evaluations %s, builds that those started %s."
            .formatted(
                cell(automation, "/activity/runsLastDay"),
                cell(automation, "/activity/evaluationsLastDay"),
                cell(automation, "/activity/buildsLastDay")));
    for (JsonNode job : automation.path("replaces")) {
      lines.add(
          "It replaces %s: runs a day %s.".formatted(cell(job, "/name"), cell(job, "/runsPerDay")));
    }
    ObjectNode rest = automation.deepCopy();
    rest.remove(
        List.of("warnings", "replaces", "replacedRunsPerDay", "nextRuns", "paused", "activity"));
    return lines.add(next(automation)) + "\n\n" + TextLayout.details(rest);
  }

  static String runs(JsonNode runs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("RUN", "TIME", "STATUS", "ATTEMPTS", "OBJECTS", "ERROR"));
    for (JsonNode run : runs) {
      rows.add(
          List.of(
              cell(run, "/rid"),
              cell(run, "/createdAt"),
              cell(run, "/status"),
              cell(run, "/attempts"),
              keys(run),
              cell(run, "/error/message")));
    }
    return TextLayout.grid(rows);
  }

  static String keys(JsonNode run) {
    JsonNode keys = run.path("objectKeys");
    StringJoiner some = new StringJoiner(", ").setEmptyValue("no objects");
    keys.valueStream().limit(KEYS_SHOWN).forEach(key -> some.add(TextLayout.cell(key)));
    return some + (keys.size() > KEYS_SHOWN ? " and " + (keys.size() - KEYS_SHOWN) + " more" : "");
  }

  static String cell(JsonNode object, String path) {
    return TextLayout.cell(object.at(path));
  }

  private static String next(JsonNode automation) {
    if (automation.path("paused").asBoolean()) {
      return "It is paused. Let it go on: culvert automations resume "
          + cell(automation, "/apiName");
    }
    return (isTimed(automation)
            ? "It runs at "
            : "It fires as objects change, and has their imports run at ")
        + cell(automation, "/nextRuns")
        + " and so on.";
  }

  private static boolean isTimed(JsonNode automation) {
    return automation.path("condition").has("cron");
  }
}
