@import dev.culvert.server.console.Addresses
@import dev.culvert.server.console.Ui
@import dev.culvert.store.resources.ResourceKind
@param Ui ui
@param ResourceKind kind
@param String example
@template.frame.page(ui, ui.t("new." + kind), lead = ui.t("editor.example"), content = @`
  <div class="card padded narrow">@template.parts.editor(ui, ui.to(Addresses.section(kind)), example)</div>
`)
