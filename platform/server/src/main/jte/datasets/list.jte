@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.datasets.DatasetView
@param Ui ui
@param Slice<DatasetView> datasets
@template.frame.page(ui, ui.t("nav.datasets"), lead = ui.t("lead.datasets"), content = @`
  @template.parts.listing(ui, datasets, "culvert connectivity explore erp --create-imports public.work_order", actions = @`
    <a class="button primary" href="${ui.to("sources")}">${ui.t("start.toSources")}</a>
  `, content = @`
    @template.parts.table(ui, "name producer committed rows# columns#", content = @`
      @for(DatasetView dataset : datasets.items())
        <tr>
          <td><a class="name" href="${ui.to("datasets", dataset.apiName())}">${dataset.apiName()}</a></td>
          <td>${dataset.producer() == null ? "–" : dataset.producer()}</td>
          <td>@template.parts.time(ui, dataset.committedAt())</td>
          <td class="number">${ui.n(dataset.rows())}</td>
          <td class="number">${ui.n(dataset.columns().size())}</td>
        </tr>
      @endfor
    `)
  `)
`)
