@import dev.culvert.server.console.Addresses
@import dev.culvert.server.console.Ui
@import dev.culvert.store.access.Ontology
@import java.util.List
@param Ui ui
@param List<Ontology> ontologies
@template.frame.page(ui, ui.t(ontologies.isEmpty() ? "home.welcome" : "home.title"), lead = ui.t("home.lead"), content = @`
  @if(!ontologies.isEmpty())
    <div class="tiles">
      @for(Ontology ontology : ontologies)<a class="card tile" href="${Addresses.of(ontology)}"><h2>${ontology.apiName()}</h2></a>@endfor
    </div>
  @endif
  <div class="card padded narrow">
    @template.parts.form("/ontologies", content = @`
      @template.parts.field("apiName", ui.t("col.name"), ui.t("form.nameHelp"), example = "plant", required = true)
      <div class="actions"><button class="primary">${ui.t("home.create")}</button></div>
    `)
  </div>
`)
