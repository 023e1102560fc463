/** The relay: one port that sites dial. Start at {@code Relay}. */
package dev.culvert.relay;
