package dev.culvert.cli.streams;

import picocli.CommandLine.Command;

@Command(name = "streams")
public final class StreamsCommand {}
