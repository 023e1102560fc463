@import dev.culvert.server.console.Ui
@param Ui ui
@param String rid
<section>
  <header><h2>${ui.t("health.title")}</h2></header>
  <div class="stack" hx-get="${ui.to("health", rid)}" hx-trigger="load"><p class="card padded muted">${ui.t("list.loading")}</p></div>
</section>
