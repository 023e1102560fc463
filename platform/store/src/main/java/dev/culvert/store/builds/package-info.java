/** The one queue of builds: their kinds, claims, leases, refreshes and history. */
package dev.culvert.store.builds;
