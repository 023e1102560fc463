package dev.culvert.cli.datasets;

import picocli.CommandLine.Command;

@Command(name = "datasets")
public final class DatasetsCommand {}
