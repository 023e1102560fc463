@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.parts.State
@import dev.culvert.server.objects.ObjectTypeCatalog
@import java.util.stream.Collectors
@param Ui ui
@param Slice<ObjectTypeCatalog.ObjectType> types
@template.frame.page(ui, ui.t("nav.object-types"), lead = ui.t("lead.object-types"), actions = @`
  <a class="button" href="${ui.to("object-types", "_new")}">${ui.t("type.write")}</a>
  <a class="button primary" href="${ui.to("datasets")}">${ui.t("start.toDatasets")}</a>
`, content = @`
  @template.parts.listing(ui, types, "culvert object-types put --file work-order.yaml", content = @`
    @template.parts.table(ui, "name freshness datasources synced objects#", content = @`
      @for(ObjectTypeCatalog.ObjectType type : types.items())
        <tr>
          <td><a class="name" href="${ui.to("object-types", type.definition().apiName())}">${type.definition().apiName()}</a></td>
          <td>@template.parts.badge(ui, State.ofSync(type.sync()))</td>
          <td class="wrap">${type.definition().sources().stream().map(each -> each.name()).collect(Collectors.joining(", "))}</td>
          <td>@template.parts.time(ui, type.sync().lastSyncedAt())</td>
          <td class="number"><a href="${ui.to("objects", type.definition().apiName())}">${ui.n(type.objects())}</a></td>
        </tr>
      @endfor
    `)
  `)
`)
