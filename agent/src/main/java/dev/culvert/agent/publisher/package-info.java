/** The publisher: runs an adapter, spools what differs, and sends each change once. */
package dev.culvert.agent.publisher;
