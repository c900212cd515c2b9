// Behaviour that any page can ask for with a data attribute.

// A question that holds counts is fetched from data-confirm-from when it is asked, as the page's own may be old.
async function confirmAfresh(form, button) {
  if (button.dataset.asking) return;
  button.dataset.asking = "waiting";
  const reply = await fetch(button.dataset.confirmFrom).catch(() => null);
  if (confirm(reply?.ok && !reply.redirected ? await reply.text() : button.dataset.confirm)) {
    button.dataset.asking = "confirmed";
    form.requestSubmit(button);
  }
  delete button.dataset.asking;
}

document.addEventListener("submit", (event) => {
  const { confirmFrom, asking } = event.submitter?.dataset ?? {};
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (asking === "confirmed") return;
  if (confirmFrom) {
    event.preventDefault();
    confirmAfresh(event.target, event.submitter);
  } else if (question && !confirm(question)) event.preventDefault();
});

// A page that keeps itself up to date says so when it cannot.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const note = document.getElementById("out-of-touch");
  if (!note || (requestConfig.verb !== "get" && xhr.status !== 401)) return;
  const cause = xhr.status === 401 ? "signed-out" : xhr.status === 0 || xhr.status >= 400 ? "no-reply" : "";
  note.hidden = !cause;
  for (const part of note.children) part.hidden = part.dataset.cause !== cause;
});

// Newer figures replace the whole page, so they wait while a menu or a form is in use. The page asks again.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const inUse = "details.menu[open], form:focus-within";
  if (detail.requestConfig.elt.matches("[data-newer-figures]") && detail.target.querySelector(inUse)) detail.shouldSwap = false;
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  const copier = event.target.closest("[data-copy]");
  if (copier) {
    const field = document.getElementById(copier.dataset.copy);
    field.select();
    // The clipboard is closed to plain HTTP; the selection above still lets a person copy.
    navigator.clipboard?.writeText(field.value).then(() => (copier.textContent = "Copied"));
  }
  if (event.target.closest("[data-raw]")) document.body.classList.toggle("show-raw");
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
});
