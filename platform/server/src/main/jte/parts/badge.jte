@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.State
@param Ui ui
@param State state
<span class="badge ${state.cssClass()}">${ui.t("state." + state)}</span>
