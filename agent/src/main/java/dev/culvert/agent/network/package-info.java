/** Reaching a relay from a site, directly or through a proxy, and saying why that fails. */
package dev.culvert.agent.network;
