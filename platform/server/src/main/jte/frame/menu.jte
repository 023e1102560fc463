@import dev.culvert.server.console.Ui
@import dev.culvert.store.access.Role
@param Ui ui
<aside class="menu">
  <div class="brand">
    <a href="/"><img src="/assets/logo.svg" alt="" width="24" height="24">Culvert</a>
    @if(ui.ontology() != null && ui.can(Role.ADMIN))
      <a class="ontology" href="/ontologies" title="${ui.t("home.switch")}">${ui.ontology().apiName()}</a>
    @elseif(ui.ontology() != null)
      <span class="ontology">${ui.ontology().apiName()}</span>
    @endif
  </div>
  @if(ui.ontology() != null)
    <nav aria-label="${ui.t("frame.menu")}">
      @if(ui.can(Role.DEVELOPER))
        @template.frame.menuItem(ui, "overview")
        <p>${ui.t("nav.group.connect")}</p>
        @template.frame.menuItem(ui, "agents")
        @template.frame.menuItem(ui, "sources")
        @template.frame.menuItem(ui, "imports")
        @template.frame.menuItem(ui, "streams")
        <p>${ui.t("nav.group.shape")}</p>
        @template.frame.menuItem(ui, "datasets")
        @template.frame.menuItem(ui, "transforms")
        @template.frame.menuItem(ui, "builds")
        <p>${ui.t("nav.group.use")}</p>
        @template.frame.menuItem(ui, "object-types")
      @endif
      @template.frame.menuItem(ui, "objects")
      @if(ui.can(Role.DEVELOPER))@template.frame.menuItem(ui, "automations")@endif
    </nav>
  @endif
  <div class="account">
    @template.frame.preferences(ui)
    @if(ui.role() != null)
      <span class="role">${ui.t("role." + ui.role())}</span>
      <button class="quiet" hx-post="/sign-out" hx-target="#notice">${ui.t("frame.signOut")}</button>
    @endif
  </div>
</aside>
