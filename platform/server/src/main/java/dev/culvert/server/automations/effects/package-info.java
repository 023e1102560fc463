/** Performs a run's effects: actions, function calls and mail. */
package dev.culvert.server.automations.effects;
