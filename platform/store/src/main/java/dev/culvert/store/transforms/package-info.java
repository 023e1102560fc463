/** Transforms, as defined and stored. */
package dev.culvert.store.transforms;
