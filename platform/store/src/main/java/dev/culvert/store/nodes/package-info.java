/** The processes that use the database. */
package dev.culvert.store.nodes;
