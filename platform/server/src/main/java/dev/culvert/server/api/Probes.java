package dev.culvert.server.api;

import io.javalin.config.RoutesConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;

/**
 * What every role answers without a token.
 *
 * @param readiness throws the reason why the process cannot do its job now
 */
public record Probes(Runnable readiness, PrometheusMeterRegistry metrics) {
  void addTo(RoutesConfig router) {
    router.get("/healthz", http -> http.result("ok\n"));
    router.get(
        "/readyz",
        http -> {
          readiness.run();
          http.result("ready\n");
        });
    router.get(
        "/metrics", http -> http.contentType("text/plain; version=0.0.4").result(metrics.scrape()));
  }
}
