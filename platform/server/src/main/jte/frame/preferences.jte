@import dev.culvert.server.console.Ui
@import dev.culvert.server.console.text.Language
@import java.util.List
@param Ui ui
<div class="preferences">
  <select data-preference="culvert-language" aria-label="${ui.t("frame.language")}">
    <option value="en" lang="en">English</option>
    <option value="zh-CN" lang="zh-CN" selected="${ui.wording().language() == Language.CHINESE}">简体中文</option>
  </select>
  <select data-preference="culvert-theme" aria-label="${ui.t("frame.theme")}">
    @for(String theme : List.of("system", "light", "dark"))
      <option value="${theme}" selected="${ui.theme().equals(theme)}">${ui.t("theme." + theme)}</option>
    @endfor
  </select>
</div>
