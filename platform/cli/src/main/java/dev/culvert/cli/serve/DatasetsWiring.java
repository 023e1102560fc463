package dev.culvert.cli.serve;

/** Wires datasets: their storage, routes and upkeep. */
final class DatasetsWiring {
  DatasetsWiring(Assembly assembly) {}
}
