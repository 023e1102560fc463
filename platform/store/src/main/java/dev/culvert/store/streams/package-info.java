/** Streams, and the latest row of each key. */
package dev.culvert.store.streams;
