package dev.culvert.cli.serve;

/** Wires streams: publishing through the relay, and their routes. */
final class StreamsWiring {
  private StreamsWiring() {}

  static void wire(
      Assembly assembly, RelayRole relay, DatasetsWiring datasets, ObjectsWiring objects) {}
}
