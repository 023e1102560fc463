@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@param Ui ui
@param Slice<?> slice
@if(slice.total() > Slice.SIZE)
  <nav class="pager" aria-label="${ui.t("list.pages")}">
    <span class="muted">${ui.t("list.range", slice.first(), slice.last(), slice.total())}</span>
    @if(slice.page() > 1)<a class="button" href="${ui.hereWith("page", slice.page() - 1)}">${ui.t("list.previous")}</a>@endif
    @if(slice.last() < slice.total())<a class="button" href="${ui.hereWith("page", slice.page() + 1)}">${ui.t("list.next")}</a>@endif
  </nav>
@endif
