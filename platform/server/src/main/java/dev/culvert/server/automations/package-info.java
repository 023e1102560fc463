/** Automations: their API, their traces, and the leased task that runs them all. */
package dev.culvert.server.automations;
