@import dev.culvert.server.connectivity.TableDetail
@import dev.culvert.server.console.Addresses
@param String relation
@param String show
@param TableDetail.Reference key
<tr>
  <td>${relation}</td>
  <td><button class="link" hx-post="${show}${Addresses.encode(key.table())}" hx-target="#table">${key.table()}</button></td>
  <td><code>${String.join(", ", key.columns())} → ${String.join(", ", key.referencedColumns())}</code></td>
</tr>
