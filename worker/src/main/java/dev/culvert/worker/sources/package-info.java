/** The way in to source databases, and the list of the dialects that the worker knows. */
package dev.culvert.worker.sources;
