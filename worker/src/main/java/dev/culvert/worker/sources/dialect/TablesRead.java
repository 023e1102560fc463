package dev.culvert.worker.sources.dialect;

import java.util.List;

/**
 * What the source says of the tables that a query has read, through views too.
 *
 * @param rowSecurity those of which row-level security may hide rows from this account
 * @param inherited those whose rows came together with the rows of tables that inherit from them
 */
public record TablesRead(List<String> rowSecurity, List<String> inherited) {
  public static final TablesRead PLAIN = new TablesRead(List.of(), List.of());
}
