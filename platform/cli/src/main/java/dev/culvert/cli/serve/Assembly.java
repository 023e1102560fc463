package dev.culvert.cli.serve;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import dev.culvert.server.api.Api;
import dev.culvert.server.console.Pages;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limits;
import dev.culvert.worker.builds.BuildRunner;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What the parts of the platform are built from, and what they add to it. */
final class Assembly {
  private final ServeSettings settings;
  private final DataDirectory data;
  private final Database database;
  private final Lifetime lifetime;
  private final Api api = new Api();
  private final Pages pages = new Pages();
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<BuildKind, BuildRunner> runners = new EnumMap<>(BuildKind.class);
  private final List<RecurringTask<Void>> recurring = new ArrayList<>();

  Assembly(ServeSettings settings, DataDirectory data, Database database, Lifetime lifetime) {
    this.settings = settings;
    this.data = data;
    this.database = database;
    this.lifetime = lifetime;
  }

  ServeSettings settings() {
    return settings;
  }

  boolean has(ProcessRole role) {
    return settings.has(role);
  }

  Limits limits() {
    return settings.limits();
  }

  DataDirectory data() {
    return data;
  }

  Database database() {
    return database;
  }

  Api api() {
    return api;
  }

  Pages pages() {
    return pages;
  }

  PrometheusMeterRegistry metrics() {
    return metrics;
  }

  void runBuilds(BuildKind kind, BuildRunner runner) {
    runners.put(kind, runner);
  }

  /** Has one of the platform's processes do the work, again and again with a pause between. */
  void every(Duration pause, String name, Runnable work) {
    recurring.add(
        Tasks.recurring(name, FixedDelay.ofMillis(pause.toMillis()))
            .execute((instance, context) -> work.run()));
  }

  /** Closes the part when {@code serve} ends, before those that were made earlier. */
  <T extends AutoCloseable> T own(T part) {
    return lifetime.own(part);
  }

  Map<BuildKind, BuildRunner> runners() {
    return runners;
  }

  List<RecurringTask<Void>> recurring() {
    return recurring;
  }
}
