@import dev.culvert.server.console.parts.Cell
@param Cell cell
@if(cell.text() == null)<span class="null">null</span>@else<bdi>${cell.text()}</bdi>@endif