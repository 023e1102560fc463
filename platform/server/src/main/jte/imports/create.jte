@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.imports.ImportForm
@param Ui ui
@param String source
@template.frame.page(ui, ui.t("new.IMPORT"), up = ui.to("sources", source), upTitle = source, content = @`
  <div class="card padded narrow">
    @template.parts.form(ui.to("sources", source, "imports"), content = @`
      @template.parts.field("apiName", ui.t("col.name"), ui.t("import.nameHelp"), example = "work-orders", required = true)
      @template.imports.fields(ui, ImportForm.blank())
    `)
  </div>
`)
