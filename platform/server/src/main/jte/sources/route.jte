@import dev.culvert.server.console.Ui
@import dev.culvert.store.connectivity.EgressDefinition
@param Ui ui
@param EgressDefinition route
@for(String agent : route.agents())<a href="${ui.to("agents", agent)}">${agent}</a> @endfor
@if(route.direct())${ui.t("source.direct")}@endif
