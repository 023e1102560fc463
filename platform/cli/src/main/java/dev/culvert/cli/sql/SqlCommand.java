package dev.culvert.cli.sql;

import picocli.CommandLine.Command;

@Command(name = "sql")
public final class SqlCommand {}
