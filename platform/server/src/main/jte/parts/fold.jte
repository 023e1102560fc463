@import gg.jte.Content
@param String title
@param Content content
<details class="card"><summary>${title}</summary><div class="padded stack">${content}</div></details>
