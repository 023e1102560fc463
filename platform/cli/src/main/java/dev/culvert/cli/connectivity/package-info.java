/** Commands for egress policies, connections and imports. */
package dev.culvert.cli.connectivity;
