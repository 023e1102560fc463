package dev.culvert.server.console.streams;

import static dev.culvert.server.console.Reply.html;
import static dev.culvert.server.console.Reply.redirect;
import static dev.culvert.store.access.Role.DEVELOPER;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.server.console.Form;
import dev.culvert.server.console.Pages;
import dev.culvert.server.console.Reply;
import dev.culvert.server.console.Visit;
import dev.culvert.server.console.parts.Drafts;
import dev.culvert.server.console.parts.Slice;
import dev.culvert.server.objects.Datasources;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamReport;
import dev.culvert.store.access.Scope;
import dev.culvert.store.database.Database;
import dev.culvert.store.json.Json;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.streams.StreamDefinition;
import java.util.List;

/** Streams: whether they are live, what they were refused, and their publish keys. */
public final class StreamPages {
  private final Database database;
  private final StreamCatalog streams;
  private final Datasources datasources;
  private final Drafts drafts;

  public StreamPages(
      Database database, StreamCatalog streams, Datasources datasources, Drafts drafts) {
    this.database = database;
    this.streams = streams;
    this.datasources = datasources;
    this.drafts = drafts;
  }

  public void addTo(Pages pages) {
    pages.get("/streams", DEVELOPER, this::list);
    pages.get("/streams/_new", DEVELOPER, visit -> html(visit.views().streamsCreate(visit.ui())));
    pages.post("/streams", DEVELOPER, this::create);
    pages.get("/streams/{name}", DEVELOPER, this::show);
    pages.post(
        "/streams/{name}/keys",
        DEVELOPER,
        visit ->
            html(
                visit
                    .views()
                    .streamsKey(visit.ui(), streams.createKey(visit.scope(), visit.name()))));
    pages.post("/publish-keys/{name}/revoke", DEVELOPER, this::revokeKey);
    pages.post("/streams/{name}/delete", DEVELOPER, this::delete);
  }

  private Reply list(Visit visit) {
    return html(
        visit
            .views()
            .streamsList(
                visit.ui(), Slice.of(visit, streams.list(visit.scope()), StreamReport::apiName)));
  }

  private Reply show(Visit visit) {
    Scope scope = visit.scope();
    StreamReport stream = streams.show(scope, visit.name());
    List<Datasources.Binding> bindings =
        database.query(handle -> Lineage.users(handle, stream.rid())).stream()
            .filter(user -> user.kind() == ResourceKind.OBJECT_TYPE)
            .flatMap(type -> datasources.list(scope, type.rid()).stream())
            .filter(binding -> binding.mode() != null && binding.source().equals(stream.apiName()))
            .toList();
    return html(
        visit
            .views()
            .streamsShow(visit.ui(), stream, bindings, streams.listKeys(scope, stream.rid())));
  }

  private Reply create(Visit visit) {
    Form form = visit.form();
    ObjectNode draft = Drafts.fields(form, "apiName", "dataset");
    draft.set("key", Json.MAPPER.valueToTree(form.list("key")));
    StreamDefinition definition = drafts.read(draft, StreamDefinition.class);
    drafts.requireNew(visit.scope(), ResourceKind.STREAM, definition.apiName());
    streams.put(visit.scope(), definition, form.isDryRun());
    return visit.created(form, ResourceKind.STREAM, definition.apiName());
  }

  private Reply revokeKey(Visit visit) {
    streams.revokeKey(visit.scope(), visit.name());
    return visit.done("stream.keyRevoked");
  }

  private Reply delete(Visit visit) {
    streams.delete(visit.scope(), visit.name());
    return redirect(visit.ui().to("streams"));
  }
}
