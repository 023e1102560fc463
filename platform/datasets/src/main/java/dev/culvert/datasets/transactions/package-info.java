/** A dataset's transaction, and how a write's rows meet those that it holds. */
package dev.culvert.datasets.transactions;
