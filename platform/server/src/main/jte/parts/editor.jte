@import dev.culvert.server.console.Ui
@param Ui ui
@param String action
@param String text
@template.parts.form(action, content = @`
  @template.parts.shown(text)
  <label class="field"><span>${ui.t("editor.label")}</span>
    <textarea name="definition" class="code" rows="${Math.min(28, text.lines().count() + 2)}" spellcheck="false" required>${text}</textarea>
  </label>
  <div class="actions">
    <button class="primary">${ui.t("do.save")}</button>
    <button name="dryRun" value="true">${ui.t("do.check")}</button>
  </div>
`)
