/**
 * The overview: what needs attention, and the lineage graph. Features add to it as contributors.
 */
package dev.culvert.server.console.overview;
