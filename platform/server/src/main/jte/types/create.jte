@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.objects.TypeForm
@import dev.culvert.server.datasets.DatasetView
@import dev.culvert.store.types.Column
@import java.util.List
@param Ui ui
@param DatasetView dataset
@template.frame.page(ui, ui.t("new.OBJECT_TYPE"), lead = ui.t("type.newLead", dataset.apiName()), content = @`
  <div class="card padded narrow">
    @template.parts.form(ui.to("object-types"), content = @`
      <input type="hidden" name="dataset" value="${dataset.apiName()}">
      @template.parts.field("apiName", ui.t("col.name"), value = TypeForm.typeName(dataset.apiName()), required = true)
      @template.parts.table(ui, "column property type primaryKey", content = @`
        @for(int i = 0; i < dataset.columns().size(); i++)
          !{Column column = dataset.columns().get(i);}
          <tr>
            <td>
              <label class="tick"><input type="checkbox" name="use" value="${i}" checked>${column.name()}</label>
              <input type="hidden" name="column${i}" value="${column.name()}">
              <input type="hidden" name="type${i}" value="${column.type().toString()}">
            </td>
            <td><input name="property${i}" value="${TypeForm.propertyName(column.name(), i)}" aria-label="${ui.t("type.propertyFor", column.name())}" spellcheck="false"></td>
            <td><code>${column.type().toString()}</code></td>
            <td><input type="radio" name="key" value="${i}" required checked="${dataset.primaryKey().equals(List.of(column.name()))}" aria-label="${ui.t("type.keyIs", column.name())}"></td>
          </tr>
        @endfor
      `)
      @template.parts.field("writeback", ui.t("type.writeback"), ui.t("type.writebackHelp"), example = "note")
      <div class="actions"><button class="primary">${ui.t("type.create")}</button></div>
    `)
  </div>
`)
