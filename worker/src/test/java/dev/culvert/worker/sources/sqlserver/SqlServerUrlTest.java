package dev.culvert.worker.sources.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.dialect.SourceUrl;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          erp                                          | erp | 1433  | ''
          erp:1500;databaseName=erp;                   | erp | 1500  | erp
          erp; DATABASENAME = 数据 ;;                   | erp | 1433  | 数据
          erp\\SQLEXPRESS:49200;database={a;b=}}}      | erp | 49200 | a;b=}
          erp;instanceName=SQLEXPRESS;portNumber=49200 | erp | 49200 | ''
          [::1]:1433                                   | ::1 | 1433  | ''
          """)
  void isTakenApart(String rest, String host, int port, String database) {
    assertThat(SqlServerUrl.parse("jdbc:sqlserver://" + rest))
        .isEqualTo(new SourceUrl(host, port, database, Map.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          erp\\SQLEXPRESS;databaseName=erp  | instance SQLEXPRESS without its port | fixed TCP port
          erp;instancename=ERP              | instance ERP without its port        | fixed TCP port
          erp,1433                          | not in SQL Server's form             | HOST:1433
          erp:1433/erp                      | not in SQL Server's form             | databaseName=
          erp;password={secret              | not in SQL Server's form             | databaseName=
          erp:70000                         | the port 70000                       | 65535
          erp:1433;portNumber=1434          | two values for portNumber            | Keep one
          erp;password=secret               | password                             | secret CONNECTION
          erp;encrypt=false                 | encrypt                              | tls field
          erp;trustServerCertificate=true   | trustServerCertificate               | tls field
          erp;trustStore=store.jks          | trustStore                           | caCertificate
          erp;socketFactoryClass=a.B        | socketFactoryClass                   | egress
          erp;serverName=other              | serverName                           | Allowed
          erp;failoverPartner=other         | failoverPartner                      | Allowed
          erp;accessTokenCallbackClass=a.B  | accessTokenCallbackClass             | Allowed
          """)
  void isRefusedWithTheRemedy(String rest, String message, String hint) {
    CulvertException failure =
        Responder.failure(
            ErrorCode.INVALID_DEFINITION, () -> SqlServerUrl.parse("jdbc:sqlserver://" + rest));
    assertThat(failure).hasMessageContaining(message).hasMessageNotContaining("secret");
    assertThat(failure.failure().hint()).contains(hint);
  }
}
