/** The agent's directory: its identity, allow list, audit log and known relays. */
package dev.culvert.agent.home;
