package dev.culvert.bench.scale;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Results that have no peer and no target, as a Markdown table. */
final class Figures {
  private final List<String> rows = new ArrayList<>();

  void add(String what, double value, String unit) {
    String number = String.format(Locale.ROOT, value >= 100 ? "%,.0f" : "%.3g", value);
    String row = "| " + what + " | " + (number + " " + unit).strip() + " |";
    rows.add(row);
    System.err.println(row);
  }

  void print() {
    System.out.println("\n| Measured | |\n| --- | --- |");
    rows.forEach(System.out::println);
  }
}
