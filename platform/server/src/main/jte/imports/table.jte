@import dev.culvert.server.connectivity.Entry
@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.State
@import java.util.List
@param Ui ui
@param List<Entry.OfImport> imports
@template.parts.table(ui, "name status source mode lastRun duration# actions", content = @`
  @for(Entry.OfImport entry : imports)
    !{String self = ui.to("imports", entry.definition().apiName());}
    <tr>
      <td><a class="name" href="${self}">${entry.definition().apiName()}</a></td>
      <td>@template.parts.badge(ui, State.ofLatest(entry.lastBuild()))</td>
      <td><a href="${ui.to("sources", entry.connection())}">${entry.connection()}</a></td>
      <td>${ui.t("mode." + entry.definition().importMode())}</td>
      <td>@template.parts.time(ui, time = entry.lastBuild() == null ? null : entry.lastBuild().queuedAt())</td>
      <td class="number">${ui.wording().duration(entry.lastBuild() == null ? null : entry.lastBuild().durationMillis())}</td>
      <td class="end">@template.parts.action(ui.t("do.run"), self + "/run", "small")</td>
    </tr>
  @endfor
`)
