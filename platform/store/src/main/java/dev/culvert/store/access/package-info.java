/** Ontologies, tokens, roles and the audit log. */
package dev.culvert.store.access;
