package dev.culvert.bench.imports;

import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Apache Spark's JDBC reader as a peer, with the drivers that Culvert itself uses. */
final class Spark {
  private static final Path FILES = Path.of("src/test/resources/spark").toAbsolutePath();

  private final String classPath;

  /** Maven fetches Spark, the first time. */
  Spark() throws IOException {
    Path list = Scratch.folder("spark").resolve("classpath");
    Program.of(
            List.of("mvn", "--batch-mode", "--quiet", "--file", FILES.resolve("pom.xml")),
            List.of("dependency:build-classpath", "-Dmdep.outputFile=" + list))
        .run()
        .succeeded();
    String drivers =
        Arrays.stream(System.getProperty("java.class.path").split(":"))
            .filter(jar -> jar.matches(".*/(postgresql|mysql-connector-j)-[0-9.]+jar"))
            .collect(Collectors.joining(":"));
    classPath = Files.readString(list) + ":" + drivers;
  }

  /** The seconds of each copy of the table to Parquet, in one session, after those to warm up. */
  double[] copy(Lineitem table, int warmUps, int rounds) {
    return Program.of(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            Stream.of(
                    "java.nio", "sun.nio.ch", "java.lang", "java.lang.invoke", "sun.util.calendar")
                .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
                .toList(),
            List.of("-Xmx2g", "-XX:+UseParallelGC", "-cp", classPath),
            FILES.resolve("SparkRead.java"),
            List.of(table.urlWithoutTls(), table.name(), table.rows(), warmUps + rounds))
        .env("SOURCE_USER", DatabaseServer.USER)
        .env("SOURCE_PASSWORD", DatabaseServer.PASSWORD)
        .env("SPARK_LOCAL_IP", "127.0.0.1")
        .in(Scratch.folder("spark"))
        .run()
        .succeeded()
        .lines()
        .skip(warmUps)
        .mapToDouble(Double::parseDouble)
        .toArray();
  }
}
