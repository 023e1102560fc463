package dev.culvert.bench.imports;

import dev.culvert.packaging.harness.SparkJvm;
import dev.culvert.testing.DatabaseServer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Apache Spark's JDBC reader as a peer, with the drivers that Culvert itself uses. */
final class Spark {
  private final SparkJvm jvm;

  Spark() throws IOException {
    jvm =
        new SparkJvm(
            Arrays.stream(System.getProperty("java.class.path").split(":"))
                .filter(jar -> jar.matches(".*/(postgresql|mysql-connector-j)-[0-9.]+jar"))
                .toList());
  }

  /** The seconds of each copy of the table to Parquet, in one session, after those to warm up. */
  double[] copy(Lineitem table, int warmUps, int rounds) {
    return jvm.program(
            List.of("-Xmx2g", "-XX:+UseParallelGC"),
            "SparkRead.java",
            List.of(table.urlWithoutTls(), table.name(), table.rows(), warmUps + rounds))
        .env("SOURCE_USER", DatabaseServer.USER)
        .env("SOURCE_PASSWORD", DatabaseServer.PASSWORD)
        .run()
        .succeeded()
        .lines()
        .skip(warmUps)
        .mapToDouble(Double::parseDouble)
        .toArray();
  }
}
