package dev.culvert.cli.objects;

import picocli.CommandLine.Command;

@Command(name = "datasource")
public final class DatasourceCommand {}
