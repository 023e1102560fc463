package dev.culvert.worker.sources;

/**
 * A database's own SQL for exploring and testing. Parameters are bound as strings.
 *
 * @param tables rows of (schema, name, 'TABLE' or 'VIEW'), without the system's own
 * @param primaryKey takes (schema, name); rows of (column), in the key's order
 * @param foreignKeys takes (schema, name, schema, name); for the keys from or to that table, rows
 *     of (constraint, schema, table, column, referenced schema, referenced table, referenced
 *     column), with each key's columns in order
 * @param writeRights one row of text for each way in which this account could write, such as
 *     "INSERT on sales.orders"; the first few are shown
 */
public record CatalogQueries(
    String tables, String primaryKey, String foreignKeys, String writeRights) {}
