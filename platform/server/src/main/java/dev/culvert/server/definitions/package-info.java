/** Checks and saves definitions of any kinds as one set. Each feature supplies its own kinds. */
package dev.culvert.server.definitions;
