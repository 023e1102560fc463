/** Runs users' SQL in child processes that can be killed. */
package dev.culvert.datasets.sql;
