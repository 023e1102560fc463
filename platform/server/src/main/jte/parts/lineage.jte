@import dev.culvert.server.console.Ui
@param Ui ui
@param String rid
<a class="button" href="${ui.to("overview")}?focus=${rid}">${ui.t("overview.lineage")}</a>
