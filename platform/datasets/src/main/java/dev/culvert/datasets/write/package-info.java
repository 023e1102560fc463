/** The steps of a write: stage the rows, compare, check the key and compact. */
package dev.culvert.datasets.write;
