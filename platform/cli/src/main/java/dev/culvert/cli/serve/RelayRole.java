package dev.culvert.cli.serve;

/** Wires the certificate authority, the relay and the worker's tunnels. */
final class RelayRole {
  RelayRole(Assembly assembly) {}

  void start() {}
}
