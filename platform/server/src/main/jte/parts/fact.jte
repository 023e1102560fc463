@import gg.jte.Content
@param String label
@param String value = null
@param Content content = null
<div><dt>${label}</dt><dd>@if(content != null)${content}@else${value == null ? "–" : value}@endif</dd></div>
