@import dev.culvert.server.console.Ui
@import dev.culvert.store.types.Column
@import java.util.List
@param Ui ui
@param List<Column> columns
@param List<String> key
<ul class="card columns">
  @for(Column column : columns)
    <li><b>${column.name()}</b> <code class="muted">${column.type().toString()}</code> @if(key.contains(column.name()))<span class="tag">${ui.t("col.primaryKey")}</span>@endif</li>
  @endfor
</ul>
