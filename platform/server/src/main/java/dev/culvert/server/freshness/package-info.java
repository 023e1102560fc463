/** Tells whether an object type is up to date, and starts the builds that would make it so. */
package dev.culvert.server.freshness;
