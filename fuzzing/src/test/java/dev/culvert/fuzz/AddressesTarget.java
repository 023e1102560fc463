package dev.culvert.fuzz;

import static dev.culvert.fuzz.Target.unlessRefused;
import static dev.culvert.store.errors.ErrorCode.INVALID_ARGUMENT;
import static dev.culvert.store.errors.ErrorCode.INVALID_DEFINITION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.mail.SmtpUrl;
import dev.culvert.worker.sources.dialect.Dialect;
import dev.culvert.worker.sources.dialect.SourceUrl;
import dev.culvert.worker.sources.mysql.MysqlDialect;
import dev.culvert.worker.sources.postgresql.PostgresDialect;
import dev.culvert.worker.sources.sqlserver.SqlServerDialect;
import java.util.List;

/**
 * HOST:PORT, and the URLs of sources and of the mail server. Nothing is dialled. An address has one
 * spelling, and what a driver is given can hold no property that the allow list has not seen.
 */
final class AddressesTarget implements Target {
  private final List<Dialect> dialects =
      List.of(new PostgresDialect(), new MysqlDialect(), new SqlServerDialect());

  @Override
  public void check(byte[] input) {
    String text = new String(input, UTF_8);
    for (Dialect dialect : dialects) {
      unlessRefused(() -> dialect.parse(dialect.scheme() + text), INVALID_DEFINITION)
          .ifPresent(url -> checkSource(dialect, url));
    }
    unlessRefused(() -> SmtpUrl.parse(text), INVALID_ARGUMENT)
        .ifPresent(url -> readsBack(url.server()));
    HostPort address;
    try {
      address = HostPort.parse(text);
    } catch (IllegalArgumentException refused) {
      return;
    }
    readsBack(address);
  }

  private static void checkSource(Dialect dialect, SourceUrl url) {
    assertThat(url.host()).matches("[\\w.:-]+");
    assertThat(url.port()).isBetween(1, 65_535);
    assertThat(url.database()).doesNotContain("\0");
    assertThat(url.properties().keySet())
        .noneMatch(name -> name.matches("(?i).*(ssl|encrypt|password|factory|file|class).*"));
    assertThat(dialect.parse(dialect.scheme() + "//" + url.address()))
        .returns(url.host(), SourceUrl::host)
        .returns(url.port(), SourceUrl::port);
  }

  private static void readsBack(HostPort address) {
    assertThat(HostPort.parse(address.toString())).isEqualTo(address);
  }

  @Override
  public List<byte[]> seeds() {
    return Target.texts(
        "//erp.example:5432/e%20rp?currentSchema=a&binaryTransfer=false",
        "//[fd00::5]\\inst:1433;databaseName={e}}rp};applicationIntent=ReadOnly;",
        "//u:p@a,b/erp?sslmode=disable",
        "smtp+starttls://a%40b@mail.example:587/",
        "Bücher.example:1433",
        "[::ffff:10.0.0.5]:80");
  }
}
