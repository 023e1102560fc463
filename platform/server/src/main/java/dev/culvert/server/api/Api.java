package dev.culvert.server.api;

import dev.culvert.store.access.Role;
import dev.culvert.store.errors.CulvertException;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the API's routes. Paths are below {@code /api/v1/ontologies/{ontology}}, and a handler
 * runs only once the caller is known to reach that ontology with the route's role.
 */
public final class Api {
  static final String ROOT = "/api/v1";
  static final String ICEBERG = "/iceberg/v1";
  static final String WITHIN_ONTOLOGY = "/ontologies/{ontology}";

  private final List<Route> routes;
  private final String prefix;

  public Api() {
    this(new ArrayList<>(), WITHIN_ONTOLOGY);
  }

  private Api(List<Route> routes, String prefix) {
    this.routes = routes;
    this.prefix = prefix;
  }

  /** For the routes of Iceberg's REST protocol. One that names an {@code {ontology}} enters it. */
  public Api iceberg() {
    return new Api(routes, ICEBERG);
  }

  /** For routes that belong to no one ontology. */
  public Api global() {
    return new Api(routes, "");
  }

  public Draft get(String path, Role role, String summary) {
    return new Draft("GET", path, role, summary);
  }

  public Draft head(String path, Role role, String summary) {
    return new Draft("HEAD", path, role, summary);
  }

  public Draft post(String path, Role role, String summary) {
    return new Draft("POST", path, role, summary);
  }

  public Draft put(String path, Role role, String summary) {
    return new Draft("PUT", path, role, summary);
  }

  public Draft delete(String path, Role role, String summary) {
    return new Draft("DELETE", path, role, summary);
  }

  public List<Route> routes() {
    return List.copyOf(routes);
  }

  /** A route that still lacks its handler. */
  public final class Draft {
    private final String method;
    private final String path;
    private final Role role;
    private final String summary;
    private List<String> query = List.of();
    private @Nullable Class<?> request;
    private Route.@Nullable Gate gate;

    private Draft(String method, String path, Role role, String summary) {
      this.method = method;
      this.path = prefix + path;
      this.role = role;
      this.summary = summary;
    }

    /** Names the query parameters. Any other is refused, so a misspelt one cannot pass unseen. */
    public Draft query(String... names) {
      query = List.of(names);
      return this;
    }

    public Draft accepts(Class<?> body) {
      request = body;
      return this;
    }

    /** Puts the handler off until the gate opens. */
    public Draft after(Route.Gate condition) {
      gate = condition;
      return this;
    }

    public <T> void returns(Class<T> type, Route.Handler<T> handler) {
      add(new Route.JsonReply(type, false), handler);
    }

    public <T> void returnsList(Class<T> type, Route.Handler<List<T>> handler) {
      add(new Route.JsonReply(type, true), handler);
    }

    public void streams(List<String> contentTypes, Route.StreamingHandler handler) {
      add(
          new Route.StreamedReply(contentTypes),
          call -> {
            handler.handle(call);
            return call;
          });
    }

    /** Answers 204 unless the check throws. */
    public void confirms(Route.Handler<?> check) {
      add(
          new Route.EmptyReply(),
          call -> {
            check.handle(call);
            return call.http().status(HttpStatus.NO_CONTENT);
          });
    }

    public void refuses(Supplier<CulvertException> reason) {
      add(
          new Route.Refusal(),
          call -> {
            throw reason.get();
          });
    }

    private void add(Route.Reply reply, Route.Handler<?> handler) {
      Set<String> names = new LinkedHashSet<>(query);
      // Whatever has a dry run puts a definition, by either method.
      if (names.contains("dryRun") || (prefix.equals(WITHIN_ONTOLOGY) && method.equals("DELETE"))) {
        names.add(Call.FORCE);
      }
      routes.add(
          new Route(
              method, path, role, summary, List.copyOf(names), request, reply, gate, handler));
    }
  }
}
