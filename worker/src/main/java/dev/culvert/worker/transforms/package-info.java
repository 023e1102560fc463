/** Builds a transform: plan, compute and commit. */
package dev.culvert.worker.transforms;
