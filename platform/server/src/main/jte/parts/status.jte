@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.State
@import gg.jte.Content
@param Ui ui
@param State state
@param String headline
@param String detail = null
@param Content actions = null
<div class="status ${state.cssClass()}">
  <div>
    <strong>@template.parts.badge(ui, state) ${headline}</strong>
    @if(detail != null)<p>${detail}</p>@endif
  </div>
  @if(actions != null)<div class="actions">${actions}</div>@endif
</div>
