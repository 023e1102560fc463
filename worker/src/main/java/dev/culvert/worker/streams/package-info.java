/** Folds what was published to streams into their datasets. */
package dev.culvert.worker.streams;
