/** Decides when automations fire, from the change log or by the clock, and makes their runs. */
package dev.culvert.server.automations.conditions;
