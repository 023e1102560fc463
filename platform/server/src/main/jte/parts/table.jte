@import dev.culvert.server.console.Ui
@import gg.jte.Content
@param Ui ui
@param String headings
@param Content content
<%-- The headings are the ends of keys that start with "col.". One that ends in "#" is of numbers. --%>
<div class="card scroll">
  <table>
    <thead><tr>
      @for(String heading : headings.split(" "))
        <th scope="col" class="${heading.endsWith("#") ? "number" : null}"><span class="${heading.equals("actions") ? "unseen" : null}">${ui.t("col." + heading.replace("#", ""))}</span></th>
      @endfor
    </tr></thead>
    <tbody>${content}</tbody>
  </table>
</div>
