package dev.culvert.store.resources;

import java.util.Locale;

/** The kinds of thing that have an apiName. Names are unique within an ontology and a kind. */
public enum ResourceKind {
  AGENT("agent", "connectivity agent list"),
  EGRESS("egress policy", "connectivity list"),
  CONNECTION("connection", "connectivity list"),
  IMPORT("import", "connectivity list"),
  DATASET("dataset", "datasets list"),
  STREAM("stream", "streams list"),
  TRANSFORM("transform", "transforms list"),
  OBJECT_TYPE("object type", "object-types list"),
  AUTOMATION("automation", "automations list");

  private final String noun;
  private final String listCommand;

  ResourceKind(String noun, String listCommand) {
    this.noun = noun;
    this.listCommand = listCommand;
  }

  public String noun() {
    return noun;
  }

  /** The word that stands in rids and audit events, such as {@code object-type}. */
  public String slug() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String listCommand() {
    return "culvert " + listCommand;
  }
}
