@import dev.culvert.server.agents.AgentState
@import dev.culvert.server.agents.Agents
@import dev.culvert.server.console.Ui
@param Ui ui
@param Agents.Issued issued
@param AgentState agent
@template.parts.live(ui, 2, id = "agent-status", url = ui.to("agents", agent.apiName()), content = @`@template.agents.status(ui, agent)`)
@template.agents.install(ui, issued)
