/**
 * The platform's process. Each {@code *Wiring} registers all of one feature; each role lists its
 * features.
 */
package dev.culvert.serve;
