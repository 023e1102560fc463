@import dev.culvert.server.console.Ui
@param Ui ui
@param String text
<form class="toolbar" role="search">
  <input type="search" name="q" value="${text}" aria-label="${ui.t("list.search")}" placeholder="${ui.t("list.search")}">
  <button>${ui.t("do.search")}</button>
</form>
