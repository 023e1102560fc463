@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.objects.ExplorerPages
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.parts.State
@param Ui ui
@param Slice<ExplorerPages.Summary> types
@template.frame.page(ui, ui.t("nav.objects"), lead = ui.t("lead.objects"), content = @`
  @template.parts.listing(ui, types, null, content = @`
    <div class="tiles">
      @for(ExplorerPages.Summary type : types.items())
        <a class="card tile" href="${ui.to("objects", type.name())}">
          <h2>${type.title()}</h2>
          <p><span class="figure">${ui.n(type.live())}</span> <span class="muted">${ui.t("object.unit")}</span></p>
          @template.parts.badge(ui, State.ofSync(type.sync()))
        </a>
      @endfor
    </div>
  `)
`)
