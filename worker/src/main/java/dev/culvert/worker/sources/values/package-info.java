/**
 * A result's columns and values on their way to a dataset, and the cursor that goes the other way.
 */
package dev.culvert.worker.sources.values;
