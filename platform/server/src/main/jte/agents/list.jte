@import dev.culvert.server.agents.AgentState
@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.parts.Slice
@import dev.culvert.server.console.parts.State
@param Ui ui
@param Slice<AgentState> agents
@template.frame.page(ui, ui.t("nav.agents"), lead = ui.t("lead.agents"), actions = @`
  <a class="button primary" href="${ui.to("agents", "_new")}">${ui.t("new.AGENT")}</a>
`, content = @`
  @template.parts.listing(ui, agents, "culvert connectivity agent register --api-name site-box", content = @`
    @template.parts.table(ui, "name status version lastSeen tunnels# bytes#", content = @`
      @for(AgentState agent : agents.items())
        <tr>
          <td><a class="name" href="${ui.to("agents", agent.apiName())}">${agent.apiName()}</a>@if(!agent.displayName().equals(agent.apiName()))<small>${agent.displayName()}</small>@endif</td>
          <td>@template.parts.badge(ui, State.of(agent.status()))</td>
          <td>${agent.version() == null ? "–" : agent.version()}</td>
          <td>@template.parts.time(ui, agent.lastSeenAt())</td>
          <td class="number">${agent.openTunnels()}</td>
          <td class="number">${ui.wording().bytes(agent.bytes())}</td>
        </tr>
      @endfor
    `)
  `)
`)
