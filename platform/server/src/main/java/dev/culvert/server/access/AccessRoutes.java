package dev.culvert.server.access;

import static dev.culvert.store.access.Role.ADMIN;
import static dev.culvert.store.access.Role.DEVELOPER;
import static dev.culvert.store.access.Role.READER;
import static java.util.Objects.requireNonNullElse;

import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.access.ApiTokens;
import dev.culvert.store.access.Audit;
import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Ontology;
import dev.culvert.store.access.Role;
import dev.culvert.store.access.Suspensions.Suspended;
import dev.culvert.store.database.Database;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ontologies, tokens and the audit log. */
public final class AccessRoutes {
  private final Database database;

  record NewOntology(String apiName) {}

  record NewToken(Role role, @Nullable String label) {}

  record Confirmation(@Nullable List<String> revoke) {}

  public AccessRoutes(Database database) {
    this.database = database;
  }

  public void addTo(Api api) {
    Api global = api.global();
    global.get("/caller", READER, "Show this token's role").returns(Caller.class, Call::caller);
    global
        .post("/ontologies", ADMIN, "Create an ontology")
        .accepts(NewOntology.class)
        .returns(Ontology.class, this::createOntology);
    global
        .get("/ontologies", READER, "List ontologies")
        .returnsList(
            Ontology.class, call -> database.query(h -> Ontologies.list(h, call.caller())));
    global
        .get("/tokens", ADMIN, "List the tokens of all ontologies")
        .returnsList(ApiTokens.Token.class, call -> database.query(h -> ApiTokens.list(h, null)));
    global
        .get("/audit", ADMIN, "List the changes in all ontologies")
        .query("limit", "before")
        .returnsList(Audit.Event.class, call -> audit(call, null));

    RestoredAccess restored = new RestoredAccess(database);
    global
        .get("/restored", ADMIN, "List the access that a restore has suspended")
        .returnsList(Suspended.class, call -> restored.list(null));
    global
        .post(
            "/restored/confirm", ADMIN, "Revoke some suspended access, and let the rest work again")
        .accepts(Confirmation.class)
        .returns(
            RestoredAccess.Confirmed.class,
            call ->
                restored.confirm(
                    call.caller(),
                    requireNonNullElse(call.body(Confirmation.class).revoke(), List.of())));

    api.post("/tokens", ADMIN, "Create a token")
        .accepts(NewToken.class)
        .returns(ApiTokens.Issued.class, this::createToken);
    api.get("/tokens", ADMIN, "List tokens")
        .returnsList(
            ApiTokens.Token.class,
            call -> database.query(h -> ApiTokens.list(h, call.scope().ontologyRid())));
    api.delete("/tokens/{token}", ADMIN, "Revoke a token")
        .returns(
            ApiTokens.Token.class,
            call ->
                database.inTransaction(h -> ApiTokens.revoke(h, call.scope(), call.path("token"))));
    api.get("/audit", DEVELOPER, "List changes to definitions, secrets, tokens and agents")
        .query("limit", "before")
        .returnsList(Audit.Event.class, call -> audit(call, call.scope().ontologyRid()));
  }

  private Ontology createOntology(Call call) {
    String name = call.body(NewOntology.class).apiName();
    return database.inTransaction(handle -> Ontologies.create(handle, call.caller(), name));
  }

  private ApiTokens.Issued createToken(Call call) {
    NewToken token = call.body(NewToken.class);
    return database.inTransaction(
        handle -> ApiTokens.create(handle, call.scope(), token.role(), token.label()));
  }

  private List<Audit.Event> audit(Call call, @Nullable String ontologyRid) {
    long before = call.number("before", Long.MAX_VALUE, 1, Long.MAX_VALUE);
    long limit = call.number("limit", 1000, 1, 10_000);
    return database.query(handle -> Audit.list(handle, ontologyRid, before, limit));
  }
}
