@import dev.culvert.server.console.Ui
@import gg.jte.Content
@param Ui ui
@param String section
@param String command = null
@param Content actions = null
<div class="card empty">
  @template.parts.icon(section)
  <h2>${ui.t("empty." + section)}</h2>
  <p class="muted">${ui.t("empty." + section + ".help")}</p>
  @if(actions != null)<div class="actions">${actions}</div>@endif
  @if(command != null)@template.parts.command(ui, command)@endif
</div>
