package dev.culvert.packaging.limits;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.store.limits.Limit;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** What the tests of limits share. */
public final class LimitChecks {
  private LimitChecks() {}

  public static void assertExceeds(JsonNode error, Limit limit) {
    assertThat(error.path("code").asText()).as("%s", error).isEqualTo("LIMIT_EXCEEDED");
    assertThat(error.path("message").asText()).contains(limit.setting());
  }

  /** Makes something in the platform's database older. Returns how many rows that changed. */
  public static int age(Platform platform, String update, Object... values)
      throws IOException, SQLException {
    try (Connection store = DriverManager.getConnection(platform.storeUrl());
        Statement statement = store.createStatement()) {
      return statement.executeUpdate(update.formatted(values));
    }
  }
}
