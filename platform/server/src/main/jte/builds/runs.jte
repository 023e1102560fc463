@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.builds.RecentBuilds
@param Ui ui
@param RecentBuilds runs
@if(!runs.builds().isEmpty())
  <section>
    <header><h2>${ui.t("part.runs")}</h2><a href="${ui.to("builds")}?target=${runs.builds().get(0).targetRid()}">${ui.t("build.all")}</a></header>
    <div class="pair">
      @template.builds.chart(ui, ui.t("col.duration"), runs.durations(), value -> ui.wording().duration(value))
      @template.builds.chart(ui, ui.t("col.read"), runs.rows(), value -> ui.n(value))
    </div>
    @template.builds.table(ui, runs.builds().stream().limit(8).toList(), false)
  </section>
@endif
