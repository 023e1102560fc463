@import dev.culvert.server.console.Ui
@import java.time.Instant
@param Ui ui
@param Instant time
@if(time == null)<span class="muted">${ui.t("time.never")}</span>@else<time datetime="${time.toString()}" title="${ui.wording().exact(time)}">${ui.wording().ago(time)}</time>@endif