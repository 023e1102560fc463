/** How the agent's commands print, for people or as JSON. */
package dev.culvert.agent.output;
