package dev.culvert.server.console;

import dev.culvert.store.access.Role;
import io.javalin.http.HandlerType;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects the console's pages, each with the least role that may use it. Paths are below {@code
 * /o/{ontology}}, and a handler runs only once the {@link PageGuard} has let its visitor through.
 */
public final class Pages {
  static final String WITHIN_ONTOLOGY = "/o/{ontology}";

  /** Answers a visit that has been authorised. */
  public interface Handler {
    Reply handle(Visit visit) throws Exception;
  }

  record Page(HandlerType method, String path, Role role, Handler handler) {
    boolean isWithinOntology() {
      return path.startsWith(WITHIN_ONTOLOGY);
    }
  }

  private final List<Page> pages;
  private final String prefix;
  private final Menu menu;

  public Pages() {
    this(new ArrayList<>(), WITHIN_ONTOLOGY, new Menu());
  }

  private Pages(List<Page> pages, String prefix, Menu menu) {
    this.menu = menu;
    this.pages = pages;
    this.prefix = prefix;
  }

  /** For pages that belong to no one ontology. */
  public Pages global() {
    return new Pages(pages, "", menu);
  }

  public Menu menu() {
    return menu;
  }

  /** Another site can link to such a page, so it must change no definition and no data. */
  public void get(String path, Role role, Handler handler) {
    pages.add(new Page(HandlerType.GET, prefix + path, role, handler));
  }

  public void post(String path, Role role, Handler handler) {
    pages.add(new Page(HandlerType.POST, prefix + path, role, handler));
  }

  List<Page> all() {
    return List.copyOf(pages);
  }
}
