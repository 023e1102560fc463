/**
 * Background work: {@link dev.culvert.store.tasks.LocalTask} for what each process does for itself,
 * and {@link dev.culvert.store.tasks.LeasedTask} for what one process at a time does for all.
 */
package dev.culvert.store.tasks;
