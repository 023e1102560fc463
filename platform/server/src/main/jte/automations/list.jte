@import dev.culvert.server.automations.AutomationView
@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.automations.Phrases
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.parts.State
@param Ui ui
@param Slice<AutomationView> automations
@template.frame.page(ui, ui.t("nav.automations"), lead = ui.t("lead.automations"), actions = @`
  <a class="button primary" href="${ui.to("automations", "_new")}">${ui.t("new.AUTOMATION")}</a>
`, content = @`
  @template.parts.listing(ui, automations, "culvert automations upsert --file low-stock.yaml", content = @`
    @template.parts.table(ui, "name status condition lastRun runsLastDay#", content = @`
      @for(AutomationView each : automations.items())
        <tr>
          <td><a class="name" href="${ui.to("automations", each.definition().apiName())}">${each.definition().apiName()}</a></td>
          <td>@template.parts.badge(ui, State.ofAutomation(each))</td>
          <td class="wrap">${Phrases.condition(ui, each.definition().condition())}<small><code>${each.definition().condition().where()}</code></small></td>
          <td>@template.parts.time(ui, each.activity().lastRunAt())</td>
          <td class="number">${ui.n(each.activity().runsLastDay())}</td>
        </tr>
      @endfor
    `)
  `)
`)
