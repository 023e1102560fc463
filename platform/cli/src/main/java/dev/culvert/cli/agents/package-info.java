/** Commands that register and revoke agents. */
package dev.culvert.cli.agents;
