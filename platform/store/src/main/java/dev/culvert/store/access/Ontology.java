package dev.culvert.store.access;

/** A tenant. Nothing crosses from one to another. */
public record Ontology(String rid, String apiName) {}
