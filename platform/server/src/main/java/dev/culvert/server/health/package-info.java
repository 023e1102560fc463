/** Health checks of datasets, agents and streams, and the mail about them. */
package dev.culvert.server.health;
