/** Claims builds, runs their attempts and commits them. */
package dev.culvert.worker.builds;
