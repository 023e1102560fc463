@import dev.culvert.server.console.Ui
@import dev.culvert.store.resources.ResourceKind
@param Ui ui
@param ResourceKind kind
@param String name
<p>@template.parts.action(ui.t("do.delete", name), ui.link(kind, name) + "/delete", "quiet danger", ui.t("delete." + kind, name))</p>
