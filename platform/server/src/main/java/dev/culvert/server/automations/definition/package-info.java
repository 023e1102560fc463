/** What an automation is: its condition, effects and schedule, and how it is stored. */
package dev.culvert.server.automations.definition;
