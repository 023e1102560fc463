/** The API of builds, and waiting for one. */
package dev.culvert.server.builds;
