@param String name
@param String label
@param String help = null
@param String value = null
@param String example = null
@param boolean required = false
<label class="field"><span>${label}</span>
  <input name="${name}" value="${value}" placeholder="${example}" required="${required}" autocomplete="off" autocapitalize="off" spellcheck="false">
  @if(help != null)<small>${help}</small>@endif
</label>
