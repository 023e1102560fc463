package dev.culvert.worker.sources.postgresql;

import static dev.culvert.proto.v1.WireTableNote.WIRE_TABLE_NOTE_COLUMN_MISENCODED;
import static dev.culvert.proto.v1.WireTableNote.WIRE_TABLE_NOTE_INHERITED;
import static dev.culvert.proto.v1.WireTableNote.WIRE_TABLE_NOTE_KEY_UNREADABLE;
import static dev.culvert.testing.DatabaseServer.PASSWORD;
import static dev.culvert.testing.DatabaseServer.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.culvert.proto.v1.WireSourceCheck;
import dev.culvert.proto.v1.WireTable;
import dev.culvert.proto.v1.WireTableDetail;
import dev.culvert.worker.sources.suite.Calls;
import dev.culvert.worker.sources.suite.SourceFixture;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresCatalogTest {
  private static final PostgresFixture ERP = new PostgresFixture();

  private final Calls calls = new Calls(ERP.source());

  @Test
  void partitionsFollowTheirParent() {
    ERP.sql(
        """
        CREATE TABLE p_sale (id integer PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE p_z PARTITION OF p_sale FOR VALUES FROM (0) TO (9) PARTITION BY RANGE (id);
        CREATE TABLE p_a PARTITION OF p_z DEFAULT;
        CREATE TABLE p_b PARTITION OF p_sale DEFAULT;
        CREATE TABLE p_till (id integer)
        """);

    assertThat(calls.search("p_").getTablesList())
        .extracting(WireTable::getName, WireTable::getPartitionOf)
        .containsExactly(
            tuple("p_sale", ""),
            tuple("p_b", "public.p_sale"),
            tuple("p_z", "public.p_sale"),
            tuple("p_a", "public.p_z"),
            tuple("p_till", ""));
    assertThat(calls.describe("p_sale", 0).getTables(0).getPrimaryKeyList()).containsExactly("id");
  }

  @Test
  void aTableWithHeirsGivesTheirRowsTooAndNoKey() {
    ERP.sql(
        """
        CREATE TABLE ticket (id integer PRIMARY KEY); CREATE TABLE ticket_old () INHERITS (ticket);
        INSERT INTO ticket VALUES (1); INSERT INTO ticket_old VALUES (1)
        """);

    WireTableDetail ticket = calls.describe("ticket", 0).getTables(0);

    assertThat(ERP.read(ticket.getQuery())).hasSize(2);
    assertThat(ticket.getPrimaryKeyList()).isEmpty();
    assertThat(ticket.getNotesList()).containsExactly(WIRE_TABLE_NOTE_INHERITED);
  }

  @Test
  void everyKindOfTableIsReadWithItsGeneratedColumns() {
    ERP.sql(
        """
        CREATE TABLE k_table (gone text, n integer, twice integer GENERATED ALWAYS AS (2 * n) STORED);
        ALTER TABLE k_table DROP gone; INSERT INTO k_table VALUES (4);
        CREATE VIEW k_view AS TABLE k_table; CREATE MATERIALIZED VIEW k_kept AS TABLE k_table;
        CREATE SEQUENCE k_next; CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE FOREIGN TABLE k_far (n integer, twice integer) SERVER files
          OPTIONS (program 'echo 4,8', format 'csv');
        GRANT SELECT ON k_table, k_view, k_kept, k_far, k_next TO PUBLIC
        """);

    assertThat(calls.search("k_").getTablesList())
        .extracting(WireTable::getName)
        .containsExactly("k_far", "k_kept", "k_table", "k_view");
    assertThat(calls.describe("k_far, k_kept, k_table, k_view", 1).getTablesList())
        .hasSize(4)
        .allMatch(table -> table.getQuery().startsWith("SELECT * FROM "))
        .allMatch(table -> table.getPreviewRows(0).equals("{\"n\":4,\"twice\":8}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"SQL_ASCII", "WIN1252"})
  void aNameThatIsNotTextHidesNothingElse(String encoding) {
    String database = ERP.database + encoding.toLowerCase(Locale.ROOT);
    ERP.sql(
        "CREATE DATABASE %s ENCODING '%s' LOCALE 'C' TEMPLATE template0"
            .formatted(database, encoding));
    ERP.server.sql(
        database,
        """
        SET client_encoding = 'UTF8';
        DO $$ BEGIN EXECUTE format('
          CREATE TABLE "größe" (id integer UNIQUE, %1$I integer PRIMARY KEY);
          CREATE TABLE %1$I (id integer REFERENCES "größe" (id));
          CREATE SCHEMA %1$I; CREATE TABLE %1$I.inside (); INSERT INTO "größe" VALUES (1, 2);
          GRANT ALL ON SCHEMA %1$I TO PUBLIC; GRANT ALL ON "größe", %1$I, %1$I.inside TO PUBLIC',
          E'x\\x9d'); END $$
        """);
    int port = ERP.server.port();
    Calls legacy =
        new Calls(
            ERP.source(ERP.server.url(SourceFixture.HOST, port, database), USER, PASSWORD, port));

    assertThat(legacy.search("").getTablesList())
        .extracting(table -> table.getSchema() + "." + table.getName())
        .containsExactly("public.größe", "public.x\\235", "x\\235.inside");
    WireTableDetail size = legacy.describe("größe", 1).getTables(0);
    assertThat(size.getPreviewRowsList()).containsExactly("{\"id\":1}");
    assertThat(size.getReferencedBy(0).getTable()).isEqualTo("public.x\\235");
    assertThat(size.getNotesList())
        .contains(WIRE_TABLE_NOTE_COLUMN_MISENCODED, WIRE_TABLE_NOTE_KEY_UNREADABLE);
    assertThat(legacy.describe("inside", 0).getFailure().getHint()).contains("rename");
    assertThat(legacy.test(false).getChecksList()).isNotEmpty().allMatch(WireSourceCheck::getOk);
  }
}
