@import dev.culvert.server.automations.AutomationView
@import dev.culvert.server.automations.definition.AutomationDefinition
@import dev.culvert.server.automations.definition.Condition
@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.automations.Phrases
@param Ui ui
@param AutomationView automation
!{AutomationDefinition definition = automation.definition();}
!{Condition condition = definition.condition();}
<dl class="card values">
  @template.parts.fact(ui.t("col.condition"), content = @`
    <p>${Phrases.condition(ui, condition)}</p>
    @if(condition.objectType() != null)<p><a href="${ui.to("object-types", condition.objectType())}">${condition.objectType()}</a> <code>${condition.where()}</code></p>@endif
  `)
  @template.parts.fact(ui.t("automation.effects"), content = @`@template.automations.effects(ui, definition.effects())`)
  @if(!definition.onFailure().isEmpty())
    @template.parts.fact(ui.t("automation.onFailure"), content = @`@template.automations.effects(ui, definition.onFailure())`)
  @endif
  @if(definition.evaluation() != null)@template.parts.fact(ui.t("automation.evaluation"), Phrases.evaluation(ui, definition.evaluation()))@endif
  @if(!automation.nextRuns().isEmpty())@template.parts.fact(ui.t("automation.next"), ui.wording().exact(automation.nextRuns().get(0)))@endif
  @if(!definition.replaces().isEmpty())
    @template.parts.fact(ui.t("automation.replaces"), content = @`
      @for(AutomationDefinition.Replaced job : definition.replaces())
        <p><code>${job.name()}</code> <span class="muted">${ui.t("automation.perDay", job.runsPerDay().toPlainString())}</span></p>
      @endfor
    `)
  @endif
</dl>
