@import dev.culvert.server.console.parts.Shown
@param String text
<input type="hidden" name="shown" value="${Shown.fingerprint(text)}" autocomplete="off">
