/** Agents, their boxes and certificates, and what relays ask about them. */
package dev.culvert.server.agents;
