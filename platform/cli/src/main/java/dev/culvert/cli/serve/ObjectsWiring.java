package dev.culvert.cli.serve;

/** Wires objects: their sync, routes and upkeep. */
final class ObjectsWiring {
  ObjectsWiring(Assembly assembly, DatasetsWiring datasets) {}
}
