package dev.culvert.cli.objects;

import picocli.CommandLine.Command;

@Command(name = "objects")
public final class ObjectsCommand {}
