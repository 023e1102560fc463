package dev.culvert.server.console.parts;

import java.util.List;

/** Rows of a dataset or of a source's table, ready to show. */
public record Grid(List<Heading> headings, List<List<Cell>> rows) {
  /** A column's name and the name of its type. */
  public record Heading(String name, String type) {}
}
