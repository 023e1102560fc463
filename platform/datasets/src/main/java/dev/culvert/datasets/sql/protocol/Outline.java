package dev.culvert.datasets.sql.protocol;

import dev.culvert.store.types.Column;
import java.util.List;

/**
 * What is known of a query before its first row.
 *
 * @param key the result's columns that are the key of its increments
 * @param rowsRead how many rows of its inputs the query is given
 * @param affectedKeys how many keys the touched rows have
 * @param readsClock whether time alone can change its result
 */
public record Outline(
    List<Column> columns, List<Column> key, long rowsRead, long affectedKeys, boolean readsClock) {}
