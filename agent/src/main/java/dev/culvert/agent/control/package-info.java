/** The running agent: its control channel to each relay, and the renewal of its certificate. */
package dev.culvert.agent.control;
