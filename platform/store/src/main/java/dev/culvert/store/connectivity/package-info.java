/** Egress policies, connections and imports, as defined and stored. */
package dev.culvert.store.connectivity;
