package dev.culvert.cli.transforms;

import picocli.CommandLine.Command;

@Command(name = "transforms")
public final class TransformsCommand {}
