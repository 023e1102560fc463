package dev.culvert.server.console.automations;

import static java.util.Objects.requireNonNull;

import dev.culvert.server.automations.definition.Condition;
import dev.culvert.server.automations.definition.Evaluation;
import dev.culvert.server.automations.definition.WorkHours;
import dev.culvert.server.console.Ui;
import java.util.stream.Collectors;

/** An automation's condition and schedule in words. */
public final class Phrases {
  private Phrases() {}

  public static String condition(Ui ui, Condition condition) {
    if (condition instanceof Condition.Time time) {
      return ui.t("automation.at", time.cron().text(), time.zone());
    }
    Condition.ObjectSet set = (Condition.ObjectSet) condition;
    return ui.t(
        "automation.when",
        set.objectType(),
        set.on().stream()
            .map(move -> ui.t("move." + move))
            .collect(Collectors.joining(ui.t("word.or"))));
  }

  public static String evaluation(Ui ui, Evaluation evaluation) {
    String rate = ui.t("automation.every", evaluation.period().toMinutes());
    WorkHours hours = evaluation.workHours();
    if (hours == null) {
      return rate;
    }
    String days =
        requireNonNull(hours.days()).stream()
            .map(day -> ui.t("day." + day))
            .collect(Collectors.joining(" "));
    return rate + " · " + days + " " + hours.from() + "–" + hours.to() + " " + hours.zone();
  }
}
