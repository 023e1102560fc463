/** Agents' enrolment and control channels, and reporting who is online. */
package dev.culvert.relay.control;
