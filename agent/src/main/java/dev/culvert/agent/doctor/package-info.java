/** The checks behind {@code culvert-agent doctor}. */
package dev.culvert.agent.doctor;
