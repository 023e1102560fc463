package dev.culvert.worker.sources.suite;

import dev.culvert.proto.v1.DescribeTablesReply;
import dev.culvert.proto.v1.DescribeTablesRequest;
import dev.culvert.proto.v1.ListTablesReply;
import dev.culvert.proto.v1.ListTablesRequest;
import dev.culvert.proto.v1.TestConnectionReply;
import dev.culvert.proto.v1.TestConnectionRequest;
import dev.culvert.worker.sources.Sources;
import dev.culvert.worker.sources.calls.SourceCallsEndpoint;
import dev.culvert.worker.sources.dialect.SourceConfig;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** The server's calls to a worker, about one source. */
public final class Calls {
  public final SourceCallsEndpoint endpoint;

  public Calls(SourceConfig source) {
    endpoint =
        new SourceCallsEndpoint(new Sources(), (connection, request) -> source, 1600, 64 << 20);
  }

  public TestConnectionReply test(boolean throughAgent) {
    return call(
        endpoint::testConnection,
        TestConnectionRequest.newBuilder().setThroughAgent(throughAgent).build());
  }

  public ListTablesReply search(String text) {
    return call(endpoint::listTables, ListTablesRequest.newBuilder().setSearch(text).build());
  }

  public DescribeTablesReply describe(String tables, int previewRows) {
    return call(
        endpoint::describeTables,
        DescribeTablesRequest.newBuilder().setTables(tables).setPreviewRows(previewRows).build());
  }

  public static <Q, R> R call(BiConsumer<Q, StreamObserver<R>> method, Q request) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    method.accept(
        request,
        new StreamObserver<>() {
          @Override
          public void onNext(R value) {
            reply.complete(value);
          }

          @Override
          public void onError(Throwable error) {
            reply.completeExceptionally(error);
          }

          @Override
          public void onCompleted() {}
        });
    return reply.join();
  }
}
