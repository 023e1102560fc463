// Searching and paging load a new page, so the tab remembers which of a source's tables are ticked.
function keepTicks(form) {
  const key = `ticks ${form.getAttribute("action")}`;
  const boxes = all("input[type=checkbox]", form);
  const elsewhere = new Set(JSON.parse(sessionStorage.getItem(key)));
  for (const box of boxes) {
    box.checked = elsewhere.delete(box.value) || box.checked;
  }

  function note() {
    const ticked = [...elsewhere, ...boxes.filter((box) => box.checked).map((box) => box.value)];
    const carry = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: "table", value });
    form.querySelector("#ticked-elsewhere").replaceChildren(...[...elsewhere].map(carry));
    form.querySelector("#ticked").textContent = ticked.length;
    sessionStorage.setItem(key, JSON.stringify(ticked));
  }

  function untick() {
    elsewhere.clear();
    boxes.forEach((box) => (box.checked = false));
    note();
  }

  form.addEventListener("change", note);
  form.querySelector("#untick").addEventListener("click", untick);
  form.addEventListener("htmx:afterRequest", ({ detail }) => {
    // The imports are made. A lapsed session is sent to sign in instead, and keeps its ticks.
    if (detail.xhr.getResponseHeader("HX-Redirect")?.startsWith("/o/")) {
      untick();
    }
  });
  note();
}

all("#ticked").forEach((count) => keepTicks(count.closest("form")));
