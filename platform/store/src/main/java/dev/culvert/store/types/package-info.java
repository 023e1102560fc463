/** Columns' types, and the text of values. */
package dev.culvert.store.types;
