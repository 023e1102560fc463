package dev.culvert.cli.connectivity;

import picocli.CommandLine.Command;

@Command(name = "connectivity")
public final class ConnectivityCommand {}
