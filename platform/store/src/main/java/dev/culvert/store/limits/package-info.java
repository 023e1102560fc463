/** The platform's limits, each a setting. */
package dev.culvert.store.limits;
