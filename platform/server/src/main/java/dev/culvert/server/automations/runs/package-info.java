/** The queue and the history of runs. */
package dev.culvert.server.automations.runs;
