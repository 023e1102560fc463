@import dev.culvert.server.console.Ui
@param Ui ui
@param String line
<div class="command"><code>${line}</code><button type="button" class="quiet" data-copy="${ui.t("do.copied")}">${ui.t("do.copy")}</button></div>
