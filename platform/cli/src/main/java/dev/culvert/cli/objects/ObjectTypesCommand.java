package dev.culvert.cli.objects;

import picocli.CommandLine.Command;

@Command(name = "object-types")
public final class ObjectTypesCommand {}
