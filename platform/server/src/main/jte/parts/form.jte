@import gg.jte.Content
@param String action
@param Content content
<form class="stack" method="post" action="${action}" hx-post="${action}" hx-target="find .result" hx-sync="this:drop">
  ${content}
  <div class="result" aria-live="polite"></div>
</form>
