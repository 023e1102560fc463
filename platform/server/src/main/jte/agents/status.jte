@import dev.culvert.server.agents.AgentState
@import dev.culvert.server.console.Addresses
@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.State
@param Ui ui
@param AgentState agent
@template.parts.status(ui, State.of(agent.status()), ui.t("agent.is." + agent.status()), ui.t("agent.do." + agent.status()), actions = @`
  @if(agent.status() == AgentState.Status.ONLINE)
    <a class="button primary" href="${ui.to("sources", "_new")}?agent=${Addresses.encode(agent.apiName())}">${ui.t("new.CONNECTION")}</a>
  @endif
`)
