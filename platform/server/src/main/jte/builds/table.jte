@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.builds.RecentBuilds
@import dev.culvert.server.console.parts.State
@import dev.culvert.store.builds.Build
@import java.util.List
@param Ui ui
@param List<Build> builds
@param boolean withTarget
@template.parts.table(ui, (withTarget ? "target " : "") + "queued status trigger extent duration# read# added# changed# removed#", content = @`
  @for(Build build : builds)
    <tr>
      @if(withTarget)
        <td><a class="name" href="${ui.to("builds", build.rid())}">${build.target()}</a><small>${ui.t("buildKind." + build.kind())}</small></td>
        <td>@template.parts.time(ui, build.queuedAt())</td>
      @else
        <td><a href="${ui.to("builds", build.rid())}">@template.parts.time(ui, build.queuedAt())</a></td>
      @endif
      <td>@template.parts.badge(ui, State.of(build.status()))</td>
      <td>${ui.t("trigger." + build.trigger())}</td>
      <td class="wrap">@template.builds.extent(ui, build)</td>
      <td class="number">${ui.wording().duration(build.durationMillis())}</td>
      <td class="number">${ui.n(RecentBuilds.rowsRead(build))}</td>
      @template.parts.changes(ui, build.result().rowsAdded(), build.result().rowsChanged(), build.result().rowsRemoved())
    </tr>
  @endfor
`)
