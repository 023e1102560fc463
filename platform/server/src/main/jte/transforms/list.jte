@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.parts.State
@import dev.culvert.server.transforms.TransformView
@import java.util.stream.Collectors
@param Ui ui
@param Slice<TransformView> transforms
@template.frame.page(ui, ui.t("nav.transforms"), lead = ui.t("lead.transforms"), actions = @`
  <a class="button primary" href="${ui.to("transforms", "_new")}">${ui.t("new.TRANSFORM")}</a>
`, content = @`
  @template.parts.listing(ui, transforms, "culvert transforms put --file on-hand.yaml", content = @`
    @template.parts.table(ui, "name status inputs extent lastRun", content = @`
      @for(TransformView each : transforms.items())
        <tr>
          <td><a class="name" href="${ui.to("transforms", each.definition().apiName())}">${each.definition().apiName()}</a></td>
          <td>@template.parts.badge(ui, State.ofLatest(each.lastBuild()))</td>
          <td class="wrap">${each.definition().inputs().values().stream().map(input -> input.dataset()).collect(Collectors.joining(", "))}</td>
          <td class="wrap">@if(each.lastBuild() != null)@template.builds.extent(ui, each.lastBuild())@endif</td>
          <td>@template.parts.time(ui, time = each.lastBuild() == null ? null : each.lastBuild().queuedAt())</td>
        </tr>
      @endfor
    `)
  `)
`)
