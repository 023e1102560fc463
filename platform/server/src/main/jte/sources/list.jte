@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.sources.SourcePages
@import dev.culvert.store.connectivity.EgressDefinition
@import java.util.List
@param Ui ui
@param Slice<SourcePages.Source> sources
@param List<EgressDefinition> unused
@template.frame.page(ui, ui.t("nav.sources"), lead = ui.t("lead.sources"), actions = @`
  <a class="button primary" href="${ui.to("sources", "_new")}">${ui.t("new.CONNECTION")}</a>
`, content = @`
  @template.parts.listing(ui, sources, "culvert connectivity connection --file erp.yaml", content = @`
    @template.parts.table(ui, "name status address route imports#", content = @`
      @for(SourcePages.Source source : sources.items())
        <tr>
          <td><a class="name" href="${ui.to("sources", source.name())}">${source.name()}</a></td>
          <td>@template.parts.badge(ui, source.state())</td>
          <td><code>${source.connection().definition().url()}</code></td>
          <td>@template.sources.route(ui, source.route())</td>
          <td class="number">${ui.n(source.imports())}</td>
        </tr>
      @endfor
    `)
  `)
  @if(!unused.isEmpty())
    <section id="unused">
      <header><h2>${ui.t("source.unusedRoutes")}</h2></header>
      @template.parts.table(ui, "name address route actions", content = @`
        @for(EgressDefinition route : unused)
          <tr>
            <td>${route.apiName()}</td>
            <td><code>${route.host()}:${route.port()}</code></td>
            <td>@template.sources.route(ui, route)</td>
            <td class="end">@template.parts.action(ui.t("do.delete", route.apiName()), ui.to("routes", route.apiName(), "delete"), "small danger", ui.t("source.deleteRoute", route.apiName()))</td>
          </tr>
        @endfor
      `)
    </section>
  @endif
`)
