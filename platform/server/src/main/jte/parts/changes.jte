@import dev.culvert.server.console.Ui
@param Ui ui
@param long added
@param long changed
@param long removed
<td class="number ${added > 0 ? "tinted good" : "null"}">${added > 0 ? "+" : ""}${ui.n(added)}</td>
<td class="number ${changed > 0 ? "tinted busy" : "null"}">${ui.n(changed)}</td>
<td class="number ${removed > 0 ? "tinted bad" : "null"}">${removed > 0 ? "−" : ""}${ui.n(removed)}</td>
