@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Cell
@import dev.culvert.server.console.parts.Grid
@import java.util.List
@param Ui ui
@param Grid grid
<div class="card scroll" tabindex="0" role="group" aria-label="${ui.t("col.rows")}">
  <table class="data">
    <thead><tr>
      @for(Grid.Heading heading : grid.headings())
        <th scope="col" class="${Cell.isNumeric(heading.type()) ? "number" : null}">${heading.name()}<small>${heading.type()}</small></th>
      @endfor
    </tr></thead>
    <tbody>
      @for(List<Cell> row : grid.rows())
        <tr>@for(int i = 0; i < row.size(); i++)<td class="${Cell.isNumeric(grid.headings().get(i).type()) ? "number" : null}">@template.parts.cell(row.get(i))</td>@endfor</tr>
      @endfor
    </tbody>
  </table>
</div>
