package dev.culvert.store.access;

/**
 * A caller at work in one ontology that its token reaches.
 *
 * @param force whether the caller accepts the losses that its puts and deletes cause
 */
public record Scope(Caller caller, Ontology ontology, boolean force) {
  public Scope(Caller caller, Ontology ontology) {
    this(caller, ontology, false);
  }

  public Scope withForce(boolean wanted) {
    return new Scope(caller, ontology, wanted);
  }

  public String ontologyRid() {
    return ontology.rid();
  }
}
