import org.apache.spark.sql.SparkSession;

/** Copies a table to Parquet in two partitions, again and again, and prints each copy's seconds. */
class SparkRead {
  public static void main(String[] args) {
    String url = args[0];
    String table = args[1];
    long rows = Long.parseLong(args[2]);
    int copies = Integer.parseInt(args[3]);
    SparkSession spark = SparkSession.builder().getOrCreate();
    for (int copy = 0; copy < copies; copy++) {
      String output = "copy-" + copy;
      long start = System.nanoTime();
      spark
          .read()
          .format("jdbc")
          .option("url", url)
          .option("user", System.getenv("SOURCE_USER"))
          .option("password", System.getenv("SOURCE_PASSWORD"))
          .option("dbtable", table)
          // Connector/J streams only at this size, and else holds the whole partition.
          .option("fetchsize", url.startsWith("jdbc:mysql:") ? Integer.MIN_VALUE : 10_000)
          .option("partitionColumn", "l_orderkey")
          .option("lowerBound", 0)
          .option("upperBound", rows / 4)
          .option("numPartitions", 2)
          .load()
          .write()
          .parquet(output);
      double seconds = (System.nanoTime() - start) / 1e9;
      if (spark.read().parquet(output).count() != rows) {
        throw new IllegalStateException("Spark did not copy " + rows + " rows");
      }
      System.out.println(seconds);
    }
    spark.stop();
  }
}
