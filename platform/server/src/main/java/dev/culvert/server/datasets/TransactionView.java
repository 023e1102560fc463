package dev.culvert.server.datasets;

import dev.culvert.datasets.transactions.Transaction;
import java.time.Instant;

/**
 * A transaction as users see it.
 *
 * @param rows how many rows the dataset held after it
 */
public record TransactionView(
    String rid,
    long sequence,
    Transaction.Type type,
    Instant committedAt,
    long rowsAdded,
    long rowsChanged,
    long rowsRemoved,
    long rows,
    String metadataLocation) {}
