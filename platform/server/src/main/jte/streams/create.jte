@import dev.culvert.server.console.Ui
@param Ui ui
@template.frame.page(ui, ui.t("new.STREAM"), lead = ui.t("lead.streams"), content = @`
  <div class="card padded narrow">
    @template.parts.form(ui.to("streams"), content = @`
      @template.parts.field("apiName", ui.t("col.name"), ui.t("form.nameHelp"), example = "mes-reports", required = true)
      @template.parts.field("key", ui.t("stream.keyFields"), ui.t("stream.keyHelp"), example = "wo_no", required = true)
      @template.parts.field("dataset", ui.t("kind.DATASET"), ui.t("stream.datasetHelp"))
      <div class="actions"><button class="primary">${ui.t("stream.create")}</button></div>
    `)
  </div>
`)
