// What a rater has entered stays in this browser until the server has it.

const drafts = (() => {
  const desk = document.getElementById("desk").dataset;
  const prefix = `evalsite:draft:${desk.user}:`;
  const KEPT_FOR = 30 * 24 * 3600 * 1000;
  let store = {};
  try {
    store = localStorage;
  } catch {
    // A browser that blocks storage keeps drafts for as long as the page is open.
  }

  const read = (token) => JSON.parse(store[prefix + token] ?? "null");
  const forget = (token) => delete store[prefix + token];
  const tokens = () => Object.keys(store).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  for (const token of tokens()) if (Date.now() - read(token).at > KEPT_FOR) forget(token);

  return {
    forget,
    abandon: (token) => read(token)?.sent || forget(token),
    keep(token, form, sent = false) {
      const values = Object.fromEntries(new FormData(form));
      store[prefix + token] = JSON.stringify({ values, sent, url: form.getAttribute("hx-post"), here: desk.here, at: Date.now() });
    },
    restore(token, form) {
      for (const [name, value] of Object.entries(read(token)?.values ?? {})) {
        if (form.elements[name]) form.elements[name].value = value;
      }
    },
    // A rating that was submitted in this queue but never acknowledged, other than the one on screen.
    unsent: (shown) => tokens().filter((token) => token !== shown).map(read).find((draft) => draft.sent && draft.here === desk.here),
  };
})();
