/** Builds an object sync. */
package dev.culvert.worker.objects;
