@import dev.culvert.server.console.Ui
@param Ui ui
@template.frame.page(ui, ui.t("new.AGENT"), lead = ui.t("lead.agents"), content = @`
  <div id="registration" class="stack wide">
    <div class="card padded narrow">
      @template.parts.form(ui.to("agents"), content = @`
        @template.parts.field("apiName", ui.t("col.name"), ui.t("form.nameHelp"), example = "site-box", required = true)
        @template.parts.field("displayName", ui.t("agent.where"), ui.t("form.optional"))
        <div class="actions"><button class="primary">${ui.t("agent.register")}</button></div>
      `)
    </div>
  </div>
`)
