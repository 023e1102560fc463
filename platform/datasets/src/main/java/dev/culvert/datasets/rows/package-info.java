/** Rows in batches of Arrow's layout, and the forms of their values. */
package dev.culvert.datasets.rows;
