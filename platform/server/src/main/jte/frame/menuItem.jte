@import dev.culvert.server.console.Ui
@param Ui ui
@param String section
<a href="${ui.to(section)}" aria-current="${ui.section().equals(section) ? "page" : null}">@template.parts.icon(section)${ui.t("nav." + section)}</a>
