/** Checks that users' SQL only selects from its inputs, and whether it can be incremental. */
package dev.culvert.datasets.sql.rules;
