package dev.culvert.agent.network;

import static java.util.Objects.requireNonNull;

import dev.culvert.proto.trust.RelayNames;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** Finds out which relay answers a call, from the certificate that it showed. */
public final class AnsweringRelay implements ClientInterceptor {
  private volatile String name = "";

  /** Known from the first reply on. */
  public String name() {
    return name;
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
    return new ForwardingClientCall.SimpleForwardingClientCall<>(next.newCall(method, options)) {
      @Override
      public void start(ClientCall.Listener<R> listener, Metadata request) {
        super.start(
            new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
              @Override
              public void onHeaders(Metadata reply) {
                note(requireNonNull(getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION)));
                super.onHeaders(reply);
              }
            },
            request);
      }
    };
  }

  private void note(SSLSession session) {
    try {
      name = RelayNames.of((X509Certificate) session.getPeerCertificates()[0]);
    } catch (SSLPeerUnverifiedException e) {
      throw new IllegalStateException("TLS let a relay pass without a certificate", e);
    }
  }
}
