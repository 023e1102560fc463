@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import gg.jte.Content
@param Ui ui
@param Slice<?> slice
@param String command
@param Content content
@param Content actions = null
@if(slice.total() > 10 || !slice.search().isEmpty())@template.parts.search(ui, slice.search())@endif
@template.parts.live(ui, 5, content = @`
  @if(slice.isBlank())
    @template.parts.empty(ui, ui.section(), command, actions)
  @elseif(slice.total() == 0)
    <p class="card padded muted">${ui.t("list.noMatch", slice.search())}</p>
  @else
    ${content}
    @template.parts.pager(ui, slice)
  @endif
`)
