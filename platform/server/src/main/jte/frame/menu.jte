@import dev.culvert.server.console.Menu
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
      @if(ui.can(Role.DEVELOPER))@template.frame.menuItem(ui, "overview")@endif
      @for(Menu.Group group : Menu.Group.values())
        @if(ui.can(Role.DEVELOPER))<p>${ui.t(group.messageKey())}</p>@endif
        @for(String section : ui.menu(group))
          @template.frame.menuItem(ui, section)
        @endfor
      @endfor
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
