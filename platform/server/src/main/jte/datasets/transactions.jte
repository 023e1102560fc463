@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.datasets.DatasetPages
@import dev.culvert.server.datasets.TransactionView
@param Ui ui
@param DatasetPages.View view
<section>
  <header><h2>${ui.t("dataset.transactions")}</h2></header>
  @template.parts.table(ui, "committed type added# changed# removed# rows# actions", content = @`
    @for(TransactionView each : view.transactions())
      <tr>
        <td>@template.parts.time(ui, each.committedAt())</td>
        <td><code class="tag">${each.type()}</code></td>
        @template.parts.changes(ui, each.rowsAdded(), each.rowsChanged(), each.rowsRemoved())
        <td class="number">${ui.n(each.rows())}</td>
        <td class="end"><a href="${ui.to("datasets", view.dataset().apiName(), "export")}?format=csv&amp;transaction=${each.rid()}">${ui.t("dataset.exportThen")}</a></td>
      </tr>
    @endfor
  `)
  @if(view.hasNewer() || view.hasOlder())
    <nav class="pager" aria-label="${ui.t("list.pages")}">
      @if(view.hasNewer())<a class="button" href="${ui.hereWith("before", "")}">${ui.t("list.newest")}</a>@endif
      @if(view.hasOlder())<a class="button" href="${ui.hereWith("before", view.transactions().get(view.transactions().size() - 1).sequence())}">${ui.t("list.older")}</a>@endif
    </nav>
  @endif
</section>
