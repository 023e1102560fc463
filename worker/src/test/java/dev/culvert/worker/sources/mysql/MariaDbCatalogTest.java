package dev.culvert.worker.sources.mysql;

import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.proto.v1.DescribeTablesReply;
import dev.culvert.proto.v1.WireTable;
import dev.culvert.proto.v1.WireTableDetail;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.worker.sources.suite.Calls;
import org.junit.jupiter.api.Test;

class MariaDbCatalogTest {
  private static final MysqlFixture ERP = new MysqlFixture(MariaDbServer.shared());

  private final Calls calls = new Calls(ERP.source());

  @Test
  void invisibleColumnsAreNamedBesideTheStar() {
    ERP.sql(
        """
        CREATE TABLE punch (row_no int INVISIBLE AUTO_INCREMENT PRIMARY KEY, badge int,
          twice int AS (2 * badge) VIRTUAL, gate int INVISIBLE DEFAULT 3);
        INSERT INTO punch (badge) VALUES (5)
        """);

    WireTableDetail punch = calls.describe("punch", 1).getTables(0);

    assertThat(punch.getQuery()).startsWith("SELECT *, `row_no`, `gate` FROM ");
    assertThat(punch.getPrimaryKeyList()).containsExactly("row_no");
    assertThat(punch.getPreviewRowsList())
        .containsExactly("{\"badge\":5,\"twice\":10,\"row_no\":1,\"gate\":3}");
  }

  @Test
  void aSystemVersionedTableGivesItsCurrentRowsAndAKeyAmongItsColumns() {
    ERP.sql(
        """
        CREATE TABLE v_implicit (id int PRIMARY KEY, qty int) WITH SYSTEM VERSIONING;
        CREATE TABLE v_named (id int PRIMARY KEY,
          since timestamp(6) GENERATED ALWAYS AS ROW START INVISIBLE,
          till timestamp(6) GENERATED ALWAYS AS ROW END INVISIBLE,
          PERIOD FOR SYSTEM_TIME (since, till)) WITH SYSTEM VERSIONING;
        CREATE SEQUENCE v_next;
        INSERT INTO v_implicit VALUES (1, 1); UPDATE v_implicit SET qty = 2
        """);

    DescribeTablesReply reply = calls.describe("v_implicit, v_named", 5);

    assertThat(reply.getTables(0).getPrimaryKeyList()).containsExactly("id");
    assertThat(reply.getTables(0).getPreviewRowsList()).containsExactly("{\"id\":1,\"qty\":2}");
    assertThat(reply.getTables(1).getPrimaryKeyList()).containsExactly("id", "till");
    assertThat(calls.search("v_").getTablesList())
        .extracting(WireTable::getName)
        .containsExactly("v_implicit", "v_named");
  }

  @Test
  void columnsGrantedThroughARoleAreFound() {
    String user = "r" + ERP.database;
    ERP.createAccount(user);
    ERP.sql(
        """
        CREATE TABLE staff (id int PRIMARY KEY, pay int); CREATE TABLE inbox (id int);
        CREATE ROLE of_%1$s; GRANT SELECT (id) ON staff TO of_%1$s; GRANT INSERT ON inbox TO %1$s;
        GRANT of_%1$s TO %1$s; SET DEFAULT ROLE of_%1$s FOR %1$s
        """
            .formatted(user));
    Calls narrow = new Calls(ERP.source(ERP.url(), user, PASSWORD, ERP.server.port()));

    assertThat(narrow.describe("staff", 0).getTables(0).getQuery()).startsWith("SELECT `id` FROM ");
    assertThat(narrow.describe("inbox", 0).getFailure().getHint()).contains("grant " + user);
  }
}
