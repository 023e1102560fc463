@import dev.culvert.server.console.Ui
@import dev.culvert.store.errors.Failure
@param Ui ui
@param Failure failure
@template.frame.page(ui, ui.t("frame.cannotShow"), content = @`
  @template.parts.failure(ui, failure)
  <p><a class="button" href="${ui.ontology() == null ? "/" : ui.to()}">${ui.t("frame.home")}</a></p>
`)
