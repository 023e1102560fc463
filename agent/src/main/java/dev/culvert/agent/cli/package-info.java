/** The commands of {@code culvert-agent}. */
package dev.culvert.agent.cli;
