@import dev.culvert.server.console.Ui
@param Ui ui
@param String next
@param String refusal
@template.frame.document(ui, ui.t("signIn.title"), content = @`
  <main class="door">
    <div class="card padded stack">
      <img src="/assets/logo.svg" alt="" width="40" height="40">
      <h1>${ui.t("signIn.title")}</h1>
      @if(refusal != null)<p class="callout bad" role="alert">${refusal}</p>@endif
      <form id="by-token" class="stack" method="post" action="/sign-in">
        <input type="hidden" name="next" value="${next}">
        <label class="field"><span>${ui.t("signIn.token")}</span>
          <input name="token" type="password" required autofocus autocomplete="current-password" placeholder="cvt_…">
        </label>
        <button class="primary">${ui.t("signIn.submit")}</button>
        <p class="muted">${ui.t("signIn.orLink")}</p>
        @template.parts.command(ui, "culvert console")
      </form>
      <form id="by-link" class="stack" method="post" action="/sign-in" hidden>
        <input type="hidden" name="next" value="${next}">
        <input type="hidden" name="code">
        <p class="muted">${ui.t("signIn.byLink")}</p>
        <button class="primary">${ui.t("signIn.continue")}</button>
      </form>
    </div>
    @template.frame.preferences(ui)
  </main>
`)
