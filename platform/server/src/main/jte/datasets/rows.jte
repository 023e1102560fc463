@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Grid
@param Ui ui
@param Grid grid
@param int page
@param int skipped
@param long total
@param boolean more
@if(grid.rows().isEmpty())
  <p class="card padded muted">${ui.t("dataset.noRows")}</p>
@else
  @template.parts.grid(ui, grid)
  <div class="pager">
    <span class="muted">${ui.t("list.range", skipped + 1, skipped + grid.rows().size(), total)}</span>
    @if(page > 1)<button id="previous-rows" hx-get="${ui.hereWith("page", page - 1)}" hx-target="#rows">${ui.t("list.previous")}</button>@endif
    @if(more)<button id="next-rows" hx-get="${ui.hereWith("page", page + 1)}" hx-target="#rows">${ui.t("list.next")}</button>@endif
  </div>
  @if(!more && skipped + grid.rows().size() < total)<p class="muted">${ui.t("dataset.lastPage")}</p>@endif
@endif
