package dev.culvert.store.access;

/** A caller at work in one ontology that its token reaches. */
public record Scope(Caller caller, Ontology ontology) {
  public String ontologyRid() {
    return ontology.rid();
  }
}
