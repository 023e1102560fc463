package dev.culvert.worker.sources.dialect;

import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.Sources;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceUrlTest {
  private final Sources sources = new Sources();

  @Test
  void aUrlIsTakenApart() {
    assertThat(sources.checkUrl(" JDBC:PostgreSQL://erp_1.plant/%E5%B7%A5?CURRENTSCHEMA=a,b&\n"))
        .isEqualTo(new SourceUrl("erp_1.plant", 5432, "工", Map.of("currentSchema", "a,b")));
    assertThat(sources.checkUrl("jdbc:mysql://[fd00::1]:3307"))
        .isEqualTo(new SourceUrl("fd00::1", 3307, "", Map.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://h/d?password=s3cret            | password             | connectivity secret
          jdbc:postgresql://h/d?%70assword=s3cret          | password             | connectivity secret
          jdbc:postgresql://h/d?user=s3cret                | user                 | username field
          jdbc:postgresql://h/d?sslmode=disable            | sslmode              | tls field
          jdbc:postgresql://h/d?sslrootcert=/s3cret        | sslrootcert          | caCertificate
          jdbc:postgresql://h/d?socketFactory=s3cret       | socketFactory        | egress
          jdbc:postgresql://h/d?options=-c%20s3cret        | options              | currentSchema
          jdbc:postgresql://h/d?PGHOST=s3cret              | PGHOST               | Remove it
          jdbc:postgresql://h/d?binaryTransfer=s3cret      | binaryTransfer       | false
          jdbc:postgresql://h/d;password=s3cret            | semicolon            | ?name=value
          jdbc:postgresql://me:s3cret@h/d                  | login                | username field
          jdbc:postgresql://a:1,b:2/d                      | several hosts        | HOST:5432
          jdbc:postgresql:d                                | one host             | HOST:5432
          jdbc:postgresql://h:65536/d                      | 65536                | 65535
          jdbc:postgresql://h/d%zz                         | %                    | %25
          jdbc:postgresql://h/d%00options                  | NUL                  | Remove it
          jdbc:mysql://h/d?allowLoadLocalInfile=true       | allowLoadLocalInfile | Remove it
          jdbc:mysql://h/d?queryInterceptors=s3cret        | queryInterceptors    | Remove it
          jdbc:mysql://h/d?useSSL=false                    | useSSL               | tls field
          jdbc:mysql://h/d?verifyServerCertificate=false   | verifyServer         | tls field
          jdbc:mysql://(host=h,password=s3cret)/d          | url                  | HOST:3306
          jdbc:mysql:loadbalance://h/d                     | one host             | HOST:3306
          jdbc:mariadb://h/d                               | not a JDBC URL       | MariaDB
          postgres://me:s3cret@h/d                         | not a JDBC URL       | jdbc:postgresql:
          """)
  void aRefusalNamesTheFaultAndQuotesNoValue(String url, String message, String hint) {
    CulvertException failure = failure(() -> sources.checkUrl(url));

    assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_DEFINITION);
    assertThat(failure.getMessage()).contains(message);
    assertThat(failure.failure().hint()).contains(hint);
    assertThat(failure.failure().toString()).doesNotContain("s3cret");
  }

  @Test
  void aPathIsNoCertificate() {
    assertThat(failure(() -> sources.checkCaCertificate("/etc/ssl/ca.pem")).failure().hint())
        .contains("BEGIN CERTIFICATE");
  }
}
