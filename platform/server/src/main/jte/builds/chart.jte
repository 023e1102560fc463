@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.builds.Chart
@import dev.culvert.server.console.parts.State
@import java.util.function.LongFunction
@param Ui ui
@param String title
@param Chart chart
@param LongFunction<String> words
<figure class="card padded chart">
  <figcaption><b>${title}</b><span class="muted">${ui.t("build.most", words.apply(chart.most()))}</span></figcaption>
  <svg viewBox="0 0 ${chart.width()} ${Chart.HEIGHT}" preserveAspectRatio="none" role="group" aria-label="${title}">
    @for(Chart.Bar bar : chart.bars())
      <a class="${State.of(bar.build().status()).cssClass()}" href="${ui.to("builds", bar.build().rid())}" tabindex="-1">
        <title>${words.apply(bar.value())} · ${ui.t("state." + bar.build().status())} · ${ui.wording().exact(bar.build().queuedAt())}</title>
        <rect x="${bar.x()}" y="${Chart.HEIGHT - bar.height()}" width="${Chart.BAR_WIDTH}" height="${bar.height()}"></rect>
      </a>
    @endfor
  </svg>
  <small>${ui.t("build.chartOrder")}</small>
</figure>
