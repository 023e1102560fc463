package dev.culvert.worker.sources.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.culvert.datasets.rows.RowJson;
import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.TestAuthority.Identity;
import dev.culvert.testing.tds.TdsReply;
import dev.culvert.testing.tds.TdsServer;
import dev.culvert.testing.tds.TdsServer.Encryption;
import dev.culvert.testing.tds.TdsType;
import dev.culvert.worker.sources.Sources;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.suite.SourceFixture;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A TDS server behind a name that resolves nowhere, and the settings of a connection to it. */
final class Responder implements AutoCloseable {
  static final String HOST = SourceFixture.HOST;
  static final String QUERY = "SELECT * FROM sample";

  final TdsServer server;
  String url = "jdbc:sqlserver://" + HOST + ":1433;databaseName=erp";
  String password = TdsServer.PASSWORD;
  int port;
  TlsChoice tls = TlsChoice.OFF;
  String caCertificate;
  Duration timeout = Duration.ofMinutes(3);
  int maxValueBytes = 1 << 20;

  Responder() {
    this(new TdsServer(Encryption.NONE, null));
  }

  Responder(Encryption encryption, Identity identity) throws Exception {
    this(new TdsServer(encryption, identity.serverContext()));
  }

  private Responder(TdsServer server) {
    this.server = server.stands("2026-03-01T16:15:00.1234567+08:00", 2001, true);
    this.port = server.port();
    answer(new TdsReply().column("n", TdsType.INT).row(1));
  }

  void answer(TdsReply reply) {
    server.answer("FROM sample", reply);
  }

  SourceConfig source() {
    return new SourceConfig(
        "erp", url, TdsServer.USER, password, tls, caCertificate, SourceFixture.direct(port));
  }

  SourceSession session() {
    return new Sources()
        .session(source(), new SessionOptions("build-7", timeout, 1600, maxValueBytes));
  }

  List<String> rows() {
    return rows(new SourceQuery(QUERY));
  }

  List<String> rows(SourceQuery query) {
    try (SourceSession session = session()) {
      return RowJson.firstRows(session.read(query), 10_000);
    }
  }

  CulvertException failure(ErrorCode code) {
    return failure(code, this::rows);
  }

  static CulvertException failure(ErrorCode code, ThrowingCallable work) {
    CulvertException failure = catchThrowableOfType(CulvertException.class, work);
    assertThat(failure).isNotNull();
    assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code);
    return failure;
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
