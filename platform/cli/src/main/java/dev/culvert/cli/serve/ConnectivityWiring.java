package dev.culvert.cli.serve;

/** Wires sources: their definitions, the import build, and the worker's tests of them. */
final class ConnectivityWiring {
  private ConnectivityWiring() {}

  static void wire(Assembly assembly, RelayRole relay, DatasetsWiring datasets) {}
}
