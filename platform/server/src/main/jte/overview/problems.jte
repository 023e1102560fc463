@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.overview.Problem
@import dev.culvert.server.console.parts.Cell
@import java.util.List
@param Ui ui
@param List<Problem> problems
!{int shown = Math.min(problems.size(), 10);}
<section>
  <header><h2>${ui.t("overview.problems")} <span class="count">${ui.n(problems.size())}</span></h2></header>
  <ul class="card rows">
    @for(Problem problem : problems.subList(0, shown))
      <li class="problem">
        <div>@template.parts.badge(ui, problem.state())</div>
        <div>
          <p><a class="name" href="${ui.link(problem.kind(), problem.name())}">${problem.name()}</a>
            <span class="muted">${ui.t("kind." + problem.kind())}@if(problem.since() != null) · @template.parts.time(ui, problem.since())@endif</span></p>
          <p>${Cell.shorten(problem.cause(), 400)}</p>
          <p class="remedy"><b>${ui.t("error.remedy")}</b> ${problem.remedy()}</p>
        </div>
        <div>@if(problem.buildRid() != null)<a class="button" href="${ui.to("builds", problem.buildRid())}">${ui.t("build.open")}</a>@endif</div>
      </li>
    @endfor
  </ul>
  @if(problems.size() > shown)<p class="muted">${ui.t("overview.moreProblems", problems.size() - shown)}</p>@endif
</section>
