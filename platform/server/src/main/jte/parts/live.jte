@import dev.culvert.server.console.Ui
@import gg.jte.Content
@param Ui ui
@param int seconds
@param Content content
@param String id = "live"
@param String url = null
<%-- A region that fetches itself again: every so many seconds unless 0, and after each action. --%>
<div id="${id}" class="stack wide" data-live hx-get="${url == null ? ui.here() : url}" hx-select="#${id}" hx-swap="outerHTML"
     hx-trigger="refresh from:body${seconds > 0 ? ", every " + seconds + "s" : ""}">
  ${content}
</div>
