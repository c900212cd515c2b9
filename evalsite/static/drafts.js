// What a person types into a form stays in this browser until the server has it.
//
// A form takes part by its data-draft attribute: a key that names what the form is about. Typing keeps the draft. The
// page calls restore() when it shows the form, and forget() only once the server has stored it. Each person's drafts
// are kept apart, so that someone else who signs in on this browser is not shown them and cannot lose them.

const drafts = (() => {
  const prefix = `evalsite:draft:${document.body.dataset.user}:`;
  const KEPT_FOR = 30 * 24 * 3600 * 1000;
  let store = {};
  try {
    store = localStorage;
  } catch {
    // A browser that blocks storage keeps drafts for as long as the page is open.
  }

  const read = (key) => JSON.parse(store[prefix + key] ?? "null");
  const forget = (key) => delete store[prefix + key];
  const all = () => Object.keys(store).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length)).map((key) => ({ ...read(key), key }));
  for (const draft of all()) if (Date.now() - draft.at > KEPT_FOR) forget(draft.key);

  function write(key, draft) {
    try {
      store[prefix + key] = JSON.stringify({ ...draft, at: Date.now() });
    } catch {
      // Storage that is full must not stop the form from being sent.
      store = { ...store, [prefix + key]: JSON.stringify({ ...draft, at: Date.now() }) };
    }
  }

  // Hidden fields belong to the page that was served, and not to the person. But the edit guard's stamp says which
  // version the person began from: with a later page's, their draft would replace someone else's work unseen.
  const isKept = (field) => field?.type !== "hidden" || field.name === "as_opened";

  // A name that several ticked boxes share has a list of values.
  function typedInto(form) {
    const data = new FormData(form);
    const names = [...new Set(data.keys())].filter((name) => isKept(form.elements.namedItem(name)));
    return Object.fromEntries(names.map((name) => [name, data.getAll(name).length > 1 ? data.getAll(name) : data.get(name)]));
  }

  // A draft also holds the form's other data attributes, and whatever the page adds.
  const keep = (form, more = {}) => write(form.dataset.draft, { ...form.dataset, ...more, values: typedInto(form) });

  function restore(form, values = read(form.dataset.draft)?.values) {
    if (!values) return;
    for (const field of form.elements) {
      if (field.matches("[type=radio], [type=checkbox]")) field.checked = [values[field.name]].flat().includes(field.value);
      else if (isKept(field) && Object.hasOwn(values, field.name)) field.value = values[field.name];
    }
  }

  document.addEventListener("input", ({ target }) => target.form?.dataset.draft && keep(target.form));

  return { all, read, write, keep, restore, forget };
})();
