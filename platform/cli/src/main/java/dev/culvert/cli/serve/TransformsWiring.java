package dev.culvert.cli.serve;

/** Wires what runs users' SQL: transforms and {@code culvert sql}. */
final class TransformsWiring {
  private TransformsWiring() {}

  static void wire(Assembly assembly, DatasetsWiring datasets, ObjectsWiring objects) {}
}
