/** Everything that has an apiName: its kind, its definition and its lineage. */
package dev.culvert.store.resources;
