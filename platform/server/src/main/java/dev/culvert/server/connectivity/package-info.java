/** The API of egress policies, connections and imports. A worker answers for the sources. */
package dev.culvert.server.connectivity;
