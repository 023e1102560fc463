@import dev.culvert.server.automations.definition.Effect
@import dev.culvert.server.console.Ui
@import java.util.List
@param Ui ui
@param List<Effect> effects
@for(Effect effect : effects)
  @if(effect instanceof Effect.Action action)
    @for(String property : action.set().keySet())<p>${ui.t("effect.action")} <code>${property} = ${action.set().get(property)}</code></p>@endfor
  @else
    <p>${ui.t("effect." + effect.kind())} <code>${effect.target()}</code></p>
  @endif
@endfor
