// A session's room keeps each item's unsent remark and reference, and does not follow the lead in mid-sentence.

(() => {
  const forms = () => [...document.querySelectorAll("#stage form[data-draft]")];
  const hasDraft = (form) => Boolean(drafts.read(form.dataset.draft));
  // A reference is begun by any change, such as a chosen score. Its draft may be gone, if another tab has saved one.
  const touched = new WeakSet();
  const isBegun = (form) => (form.elements.text ? form.elements.text.value.trim() : touched.has(form) || hasDraft(form));
  const typing = () => forms().some(isBegun);

  function markUnsaved(form) {
    form.querySelector("[data-unsaved]")?.toggleAttribute("hidden", !hasDraft(form));
  }

  function restore() {
    for (const form of forms()) {
      drafts.restore(form);
      markUnsaved(form);
    }
  }

  function forgetSent(form, sent) {
    const remark = form.elements.text;
    // The person may have gone on typing while the remark was on its way.
    if (remark?.value.startsWith(sent.text)) remark.value = remark.value.slice(sent.text.length).trimStart();
    if (remark?.value) drafts.keep(form);
    else drafts.forget(form.dataset.draft);
  }

  document.addEventListener("input", ({ target }) => {
    if (target.form) touched.add(target.form);
    forms().forEach(markUnsaved);
  });
  document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "stage" && restore());
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.verb === "get" && typing()) detail.parameters.typing = "1";
  });
  // The person may have begun while the poll was on its way. The next one says so.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target.id === "stage" && typing()) detail.shouldSwap = false;
  });

  document.addEventListener("htmx:beforeSend", ({ target: form, detail: { xhr } }) => {
    if (!form.dataset.draft) return;
    const sent = Object.fromEntries(new FormData(form));
    // On the request itself, since the form may have left the page by the time that the reply comes.
    xhr.addEventListener("loadend", () => {
      const stored = xhr.status === 200 || xhr.status === 204;
      const line = form.querySelector(":scope > [role=alert]");
      line.hidden = stored;
      line.textContent = xhr.status === 400 ? xhr.responseText : "That was not sent. What you typed is kept; try again.";
      const stamp = xhr.getResponseHeader("As-Opened");
      if (stamp) form.elements.as_opened.value = JSON.parse(stamp);
      if (stored) forgetSent(form, sent);
      else if (stamp && hasDraft(form)) drafts.keep(form);
    });
  });

  restore();
})();
