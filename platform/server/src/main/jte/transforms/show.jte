@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.builds.RecentBuilds
@import dev.culvert.server.console.parts.Drafts
@import dev.culvert.server.transforms.TransformView
@import dev.culvert.store.resources.ResourceKind
@import dev.culvert.store.transforms.TransformDefinition
@param Ui ui
@param TransformView transform
@param RecentBuilds runs
!{TransformDefinition definition = transform.definition();}
!{String self = ui.to("transforms", definition.apiName());}
@template.frame.page(ui, definition.apiName(), lead = definition.displayName(), actions = @`
  @template.parts.lineage(ui, transform.rid())
  @template.parts.action(ui.t("transform.buildFull"), self + "/build-in-full")
  @template.parts.action(ui.t("transform.build"), self + "/build", "primary")
`, content = @`
  @template.parts.live(ui, runs.refreshSeconds(), content = @`
    @template.builds.outcome(ui, runs.current(), true)
    <section>
      <header><h2>SQL</h2><a href="${ui.to("datasets", definition.apiName())}">${ui.t("transform.output")}</a></header>
      <pre class="card padded">${definition.sql()}</pre>
      <p class="muted">${definition.incremental() == null ? ui.t("transform.whole") : ui.t("transform." + definition.incremental().output(), String.join(", ", definition.incremental().outputKey()))}</p>
    </section>
    <section>
      <header><h2>${ui.t("col.inputs")}</h2></header>
      @template.parts.table(ui, "alias dataset howRead", content = @`
        @for(String alias : definition.inputs().keySet())
          !{String dataset = definition.inputs().get(alias).dataset();}
          <tr>
            <td><code>${alias}</code></td>
            <td><a href="${ui.to("datasets", dataset)}">${dataset}</a></td>
            <td class="wrap">${ui.t(definition.isSnapshot(alias) ? "transform.snapshotInput" : definition.incremental() == null ? "transform.wholeInput" : "transform.changesInput")}
              @if(transform.changedSnapshotInputs().contains(alias))<span class="badge warn">${ui.t("transform.snapshotChanged")}</span>@endif</td>
          </tr>
        @endfor
      `)
    </section>
    @template.builds.runs(ui, runs)
  `)
  @template.parts.fold(ui.t("part.edit"), content = @`@template.parts.editor(ui, self, Drafts.yaml(definition))`)
  @template.parts.delete(ui, ResourceKind.TRANSFORM, definition.apiName())
`)
