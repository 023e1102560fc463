@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.sources.SourcePages
@param Ui ui
@param Slice<SourcePages.Source> sources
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
`)
