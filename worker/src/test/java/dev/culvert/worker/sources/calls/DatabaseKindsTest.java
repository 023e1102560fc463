package dev.culvert.worker.sources.calls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.proto.v1.CheckConnectionReply;
import dev.culvert.proto.v1.CheckConnectionRequest;
import dev.culvert.proto.v1.FormatUrlRequest;
import dev.culvert.proto.v1.ListDatabaseKindsRequest;
import dev.culvert.proto.v1.WireDatabaseKind;
import dev.culvert.worker.sources.Sources;
import dev.culvert.worker.sources.dialect.SourceUrl;
import dev.culvert.worker.sources.suite.Calls;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseKindsTest {
  private final SourceCallsEndpoint endpoint = new Calls(null).endpoint;
  private final List<WireDatabaseKind> kinds =
      Calls.call(endpoint::listDatabaseKinds, ListDatabaseKindsRequest.getDefaultInstance())
          .getKindsList();

  @ParameterizedTest
  @ValueSource(strings = {"erp", "工厂 1+1", "a/b?c&d%", "{x};y}"})
  void eachKindReadsTheUrlThatItWrites(String database) {
    assertThat(kinds)
        .isNotEmpty()
        .allSatisfy(
            kind ->
                assertThat(new Sources().checkUrl(url(kind, "[::1]", database)))
                    .isEqualTo(new SourceUrl("::1", kind.getDefaultPort(), database, Map.of())));
  }

  @Test
  void aKindTakesExactlyTheTlsChoicesThatItLists() {
    for (WireDatabaseKind kind : kinds) {
      assertThat(List.of("verify", "unverified", "legacy", "off"))
          .filteredOn(tls -> !check(url(kind, "erp", "erp"), tls).hasFailure())
          .isEqualTo(kind.getTlsChoicesList());
    }
    assertThat(check("jdbc:mysql://erp/erp", "legacy").getFailure().getMessage())
        .isEqualTo("tls is legacy, which is only for SQL Server");
  }

  private String url(WireDatabaseKind kind, String host, String database) {
    FormatUrlRequest request =
        FormatUrlRequest.newBuilder()
            .setScheme(kind.getScheme())
            .setAddress(host + ":" + kind.getDefaultPort())
            .setDatabase(database)
            .build();
    return Calls.call(endpoint::formatUrl, request).getUrl();
  }

  private CheckConnectionReply check(String url, String tls) {
    return Calls.call(
        endpoint::checkConnection,
        CheckConnectionRequest.newBuilder().setUrl(url).setTls(tls).build());
  }
}
