package dev.culvert.bench.imports;

import dev.culvert.bench.Report;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * A table with the columns of TPC-H's {@code lineitem} and values of much the same spread, four
 * lines to an order. Each row is a function of its number, and the same in both databases.
 */
record Lineitem(DatabaseServer server, String name, long rows) {
  static final String DATABASE = "bench";
  static final List<String> KEY = List.of("l_orderkey", "l_linenumber");

  private static final String COLUMNS =
      """
      l_orderkey bigint NOT NULL, l_partkey integer, l_suppkey integer,
      l_linenumber integer NOT NULL, l_quantity decimal(15,2), l_extendedprice decimal(15,2),
      l_discount decimal(15,2), l_tax decimal(15,2), l_returnflag char(1), l_linestatus char(1),
      l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct char(25),
      l_shipmode char(10), l_comment varchar(44)
      """;

  /** Of n, the row's number, and a, b and c, which are scattered numbers made from it. */
  private static final String VALUES =
      """
      floor(n / 4), 1 + a % 200000, 1 + b % 10000, 1 + n % 4, 1 + c % 50,
      (1 + c % 50) * (90000 + a % 110000) * 0.01, b % 11 * 0.01, a % 9 * 0.01,
      substr('ANNR', 1 + b % 4, 1), substr('FO', 1 + a % 2, 1),
      {day} a % 2500 {end}, {day} a % 2500 + b % 61 {end}, {day} a % 2500 + c % 31 {end},
      substr('DELIVER IN PERSONCOLLECT COD      TAKE BACK RETURN NONE', 1 + b % 4 * 17, 17),
      substr('AIR    FOB    MAIL   RAIL   REG AIRSHIP   TRUCK', 1 + c % 7 * 7, 7),
      concat(substr('{prose}', 1 + a % 997, 5 + b % 17), substr('{prose}', 1 + c % 991, 5 + a % 18))
      """;

  /** Makes the table, unless an earlier run has left it. */
  static Lineitem of(DatabaseServer server, long rows) {
    Lineitem table = new Lineitem(server, "lineitem_" + rows, rows);
    table.create(
        "CREATE TABLE draft (%s, PRIMARY KEY (%s)); INSERT INTO draft SELECT %s FROM %s;"
            .formatted(COLUMNS, String.join(", ", KEY), table.values(), table.numbers(0, rows)));
    return table;
  }

  /** These rows again and again under new keys, in PostgreSQL, which is quicker than new ones. */
  Lineitem repeated(long total) {
    Lineitem table = new Lineitem(server, "repeated_" + total, total);
    table.create("CREATE TABLE draft AS " + copies(total) + ";");
    return table;
  }

  /** The same with an indexed {@code updated_at}, which grows by a minute with each row. */
  Lineitem withTimes(long total) {
    Lineitem table = new Lineitem(server, "timed_" + total, total);
    table.create(
        """
        CREATE TABLE draft AS
        SELECT *, timestamp '1990-01-01 00:00:00' + %s AS updated_at FROM (%s) AS copies;
        CREATE INDEX timed_%3$s_key ON draft (l_orderkey);
        CREATE INDEX timed_%3$s_time ON draft (updated_at);
        """
            .formatted(
                (isPostgres() ? "%s * interval '1 minute'" : "INTERVAL %s MINUTE")
                    .formatted("(4 * l_orderkey + l_linenumber)"),
                copies(total),
                total));
    return table;
  }

  /** Changes so many rows, from all over the table. */
  void change(int count) {
    sql(
        "UPDATE %s SET l_quantity = l_quantity + 1 WHERE %s"
            .formatted(name, scattered(count, 0, rows / 4)));
  }

  /** In a table {@link #withTimes}, changes some of so many of the last rows, and adds others. */
  void changeAndAdd(int changed, long amongLast, int added) {
    String latest = sql("SELECT max(updated_at) FROM " + name);
    long next = Long.parseLong(sql("SELECT 4 * max(l_orderkey) + 4 FROM " + name));
    sql(
        """
        UPDATE %1$s SET l_quantity = l_quantity + 1, updated_at = timestamp '%2$s' + interval '1 s'
        WHERE %3$s;
        INSERT INTO %1$s SELECT %4$s, timestamp '%2$s' + (n - %5$s + 1) * interval '1 minute' FROM %6$s
        """
            .formatted(
                name,
                latest,
                scattered(changed, (next - amongLast) / 4, next / 4),
                values(),
                next,
                numbers(next, added)));
  }

  /** How long the database's own client takes to write the table to /dev/null, over TCP. */
  double secondsToDump() throws Exception {
    String user = DatabaseServer.USER;
    String query = "SELECT * FROM " + name;
    List<Object> client =
        isPostgres()
            ? List.of(
                List.of(PostgresServer.program("psql"), "-Xq", "-h", "127.0.0.1", "-U", user),
                List.of("-p", server.port(), "-c", "COPY (" + query + ") TO STDOUT", DATABASE))
            : List.of(
                List.of("mariadb", "--no-defaults", "--quick", "--batch", "-h", "127.0.0.1"),
                List.of("-u", user, "-P", server.port(), "-e", query, DATABASE));
    Program dump =
        Program.of("sh", "-c", "exec \"$@\" >/dev/null", "sh", client)
            .env("PGPASSWORD", DatabaseServer.PASSWORD)
            .env("MYSQL_PWD", DatabaseServer.PASSWORD);
    return Report.seconds(() -> dump.run().succeeded());
  }

  String url() {
    return server.url("127.0.0.1", server.port(), DATABASE);
  }

  String urlWithoutTls() {
    return url() + (isPostgres() ? "?sslmode=disable" : "?sslMode=DISABLED");
  }

  private void create(String draft) {
    String exists = "SELECT count(*) FROM information_schema.tables WHERE table_name = '%s'";
    if (sql(exists.formatted(name)).equals("0")) {
      System.err.printf("Making %s%n", name);
      sql("DROP TABLE IF EXISTS draft;" + draft);
      // Else the first reads would pay for marking the rows as committed.
      sql(isPostgres() ? "VACUUM (ANALYZE) draft; CHECKPOINT" : "ANALYZE TABLE draft");
      sql("ALTER TABLE draft RENAME TO " + name);
    }
  }

  private String copies(long total) {
    String others =
        COLUMNS.replaceAll("(l_\\w+) \\w+(\\([0-9,]+\\))?( NOT NULL)?", "$1").split(",", 2)[1];
    return LongStream.iterate(0, first -> first < total, first -> first + rows)
        .mapToObj(
            first ->
                "SELECT l_orderkey + %s AS l_orderkey, %s FROM %s WHERE l_orderkey < %s"
                    .formatted(first / 4, others, name, (total - first) / 4))
        .collect(Collectors.joining(" UNION ALL "));
  }

  private String values() {
    String[] words =
        """
        pallet crate bolt seal urgent late partial split carrier dock inspect return credit invoice
        after before the with for near held sent packed checked quickly fragile spare blue final
        """
            .strip()
            .split("\\s+");
    String prose =
        new Random(1)
            .ints(200, 0, words.length)
            .mapToObj(i -> words[i])
            .collect(Collectors.joining(" "));
    return VALUES
        .replace("{prose}", prose)
        .replace("{day}", isPostgres() ? "date '1992-01-02' + (" : "adddate('1992-01-02', ")
        .replace("{end}", ")");
  }

  private String numbers(long first, long count) {
    String last = String.valueOf(first + count - 1);
    String cast = isPostgres() ? "integer" : "signed";
    String series =
        isPostgres()
            ? "generate_series(" + first + "::bigint, " + last + ") AS seq"
            : "seq_" + first + "_to_" + last;
    return """
        (SELECT seq AS n,
                CAST((seq * seq % 2147483629 * 48271 + seq) % 2147483647 AS {cast}) AS a,
                CAST((seq * seq % 2147483587 * 69621 + seq) % 2147483647 AS {cast}) AS b,
                CAST((seq * seq % 2147483579 * 16807 + seq) % 2147483647 AS {cast}) AS c
         FROM {series} {fence}) AS numbered
        """
        .replace("{cast}", cast)
        .replace("{series}", series)
        .replace("{fence}", isPostgres() ? "OFFSET 0" : "");
  }

  private String scattered(int count, long firstOrder, long endOrder) {
    return new Random()
        .longs(firstOrder, endOrder)
        .distinct()
        .limit(count)
        .mapToObj(Long::toString)
        .collect(Collectors.joining(", ", "l_linenumber = 1 AND l_orderkey IN (", ")"));
  }

  private boolean isPostgres() {
    return server instanceof PostgresServer;
  }

  private String sql(String script) {
    return server.sql(DATABASE, script);
  }
}
