package dev.culvert.worker.sources.sqlserver;

import dev.culvert.testing.DatabaseServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.StringJoiner;
import org.awaitility.Awaitility;
import org.testcontainers.containers.GenericContainer;

/** SQL Server 2022 in a container on this machine, in the zone +05:45. */
final class SqlServerContainer implements DatabaseServer {
  private static final String ADMIN_PASSWORD = "Only-for-tests-1";

  private final GenericContainer<?> container =
      new GenericContainer<>("mcr.microsoft.com/mssql/server:2022-latest");

  SqlServerContainer() {
    container
        .withEnv("ACCEPT_EULA", "Y")
        .withEnv("MSSQL_SA_PASSWORD", ADMIN_PASSWORD)
        .withEnv("TZ", "Asia/Kathmandu")
        .withExposedPorts(1433)
        .withStartupTimeout(Duration.ofMinutes(3))
        .start();
    // The port opens before the server takes logins.
    Awaitility.await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> sql("master", "SELECT 1"));
    createLogin(USER);
    sql("master", "ALTER SERVER ROLE sysadmin ADD MEMBER " + USER);
  }

  void createLogin(String user) {
    sql(
        "master",
        "CREATE LOGIN %s WITH PASSWORD = '%s', CHECK_POLICY = OFF".formatted(user, PASSWORD));
  }

  Connection connect(String database) throws SQLException {
    String url = url(container.getHost(), port(), database) + ";trustServerCertificate=true";
    return DriverManager.getConnection(url, "sa", ADMIN_PASSWORD);
  }

  @Override
  public int port() {
    return container.getMappedPort(1433);
  }

  @Override
  public String url(String host, int port, String database) {
    return "jdbc:sqlserver://" + host + ":" + port + ";databaseName=" + database;
  }

  @Override
  public String sql(String database, String script) {
    StringJoiner lines = new StringJoiner("\n");
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      boolean rows = statement.execute(script);
      for (; rows || statement.getUpdateCount() != -1; rows = statement.getMoreResults()) {
        ResultSet result = statement.getResultSet();
        while (rows && result.next()) {
          lines.add(result.getString(1));
        }
      }
    } catch (SQLException e) {
      throw new AssertionError(script, e);
    }
    return lines.toString();
  }

  @Override
  public String systemDatabase() {
    return "master";
  }

  @Override
  public void close() {
    container.stop();
  }
}
