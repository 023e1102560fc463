package dev.culvert.store.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.database.Database;
import dev.culvert.testing.PostgresServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdminTokenTest {
  @Test
  void replacingItIsAuditedAndARestartIsNot() {
    String first = ApiTokens.newSecret();
    String second = ApiTokens.newSecret();
    try (Database database = Database.open(PostgresServer.shared().newStoreUrl())) {
      database.useTransaction(
          handle -> {
            List.of(first, first, second, second).forEach(each -> ApiTokens.setAdmin(handle, each));
            assertThat(ApiTokens.authenticate(handle, first)).isEmpty();
            String admin = ApiTokens.authenticate(handle, second).orElseThrow().tokenRid();
            assertThat(Audit.list(handle, null, Long.MAX_VALUE, 10))
                .map(event -> event.action() + " " + event.actor())
                .containsExactly("token.replace " + admin);
          });
    }
  }
}
