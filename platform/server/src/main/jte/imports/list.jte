@import dev.culvert.server.connectivity.Entry
@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@param Ui ui
@param Slice<Entry.OfImport> imports
@template.frame.page(ui, ui.t("nav.imports"), lead = ui.t("lead.imports"), content = @`
  @template.parts.listing(ui, imports, "culvert connectivity import erp --file work-orders.yaml", actions = @`
    <a class="button primary" href="${ui.to("sources")}">${ui.t("start.toSources")}</a>
  `, content = @`@template.imports.table(ui, imports.items())`)
`)
