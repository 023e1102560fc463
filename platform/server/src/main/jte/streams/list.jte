@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.parts.State
@import dev.culvert.server.streams.StreamReport
@param Ui ui
@param Slice<StreamReport> streams
@template.frame.page(ui, ui.t("nav.streams"), lead = ui.t("lead.streams"), actions = @`
  <a class="button primary" href="${ui.to("streams", "_new")}">${ui.t("new.STREAM")}</a>
`, content = @`
  @template.parts.listing(ui, streams, "culvert streams create --api-name mes-reports --key wo_no", content = @`
    @template.parts.table(ui, "name status lastHeard rate# rows# rejected#", content = @`
      @for(StreamReport stream : streams.items())
        <tr>
          <td><a class="name" href="${ui.to("streams", stream.apiName())}">${stream.apiName()}</a></td>
          <td>@template.parts.badge(ui, State.of(stream.status()))</td>
          <td>@template.parts.time(ui, stream.lastHeartbeatAt())</td>
          <td class="number">@template.streams.rate(stream)</td>
          <td class="number">${ui.n(stream.rows())}</td>
          <td class="number ${stream.rejectedKeys() > 0 ? "tinted warn" : "null"}">${ui.n(stream.rejected())}</td>
        </tr>
      @endfor
    `)
  `)
`)
