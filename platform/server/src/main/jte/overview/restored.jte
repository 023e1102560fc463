@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.State
@import dev.culvert.store.access.Suspensions.Suspended
@import java.util.List
@param Ui ui
@param List<Suspended> suspended
@template.frame.page(ui, ui.t("restored.title"), content = @`
  @if(suspended.isEmpty())
    @template.parts.status(ui, State.PASSED, ui.t("restored.none"), actions = @`<a class="button" href="/">${ui.t("signIn.continue")}</a>`)
  @else
    @template.parts.status(ui, State.SUSPENDED, ui.t("restored.cause"), ui.t("restored.help"))
    @template.parts.form("/restored", content = @`
      @template.parts.table(ui, "revoke credential name ontology rid", content = @`
        @for(Suspended each : suspended)
          <tr>
            <td><input type="checkbox" name="revoke" value="${each.rid()}" aria-label="${ui.t("col.revoke")} ${each.name()}"></td>
            <td>${ui.t("credential." + each.kind())}</td>
            <td>${each.name()}</td>
            <td>${each.ontology()}</td>
            <td><code>${each.rid()}</code></td>
          </tr>
        @endfor
      `)
      <div class="actions"><button class="primary">${ui.t("restored.confirm")}</button></div>
    `)
  @endif
`)
