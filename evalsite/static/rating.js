// The rating page's keys, cursor and error messages.

(() => {
  const desk = document.getElementById("desk");
  const find = (selector) => desk.querySelector(selector);
  const criteria = () => [...desk.querySelectorAll(".criterion:not(:disabled)")];
  const complete = (criterion) => controls.of(criterion).complete(criterion);
  const nameOf = (criterion) => criterion.querySelector("legend").firstChild.data;
  let busy = false;
  let unfolded = false;

  function hint(criterion, point = criterion.querySelector("[type=radio]:checked")) {
    const text = point?.ariaLabel ?? criterion.dataset.hint;
    criterion.querySelector(".hint")?.replaceChildren(text);
    find("#hint")?.replaceChildren(`${nameOf(criterion)}: ${text}`);
  }

  function moveTo(criterion, scroll = true) {
    if (!criterion) return;
    const levels = desk.querySelectorAll(".levels section");
    criteria().forEach((each, index) => {
      each.classList.toggle("now", each === criterion);
      levels[index]?.classList.toggle("shown", each === criterion);
    });
    hint(criterion);
    if (scroll) criterion.scrollIntoView({ block: "nearest" });
  }

  // A list that is cut off between two criteria looks complete.
  function countCriteriaBelow() {
    const list = find(".criteria");
    if (!list) return;
    const edge = list.getBoundingClientRect().bottom + 2;
    const below = [...list.querySelectorAll(".criterion > legend + *")].filter((inputs) => inputs.getBoundingClientRect().bottom > edge).length;
    if (below) list.dataset.more = `${below} more below ↓`;
    else delete list.dataset.more;
  }
  const resizing = new ResizeObserver(countCriteriaBelow);
  desk.addEventListener("scroll", (event) => event.target.matches(".criteria") && countCriteriaBelow(), true);

  function step(by) {
    moveTo(criteria()[criteria().indexOf(find(".now")) + by]);
  }

  function trouble(text, link) {
    find("dialog[open]")?.close();
    const line = find("#trouble");
    line.replaceChildren(text, " ", link ?? "");
    line.hidden = false;
  }

  function restoreDraft(form) {
    const draft = drafts.read(form.dataset.draft);
    if (!draft) return;
    // A correction comes back only when asked for, so that it never passes for the stored rating.
    if ("correcting" in form.dataset) return void (find("#unsubmitted").hidden = false);
    // An item that comes back after its lease may have its sides the other way round.
    const turned = draft.sides !== form.dataset.sides;
    const values = { ...draft.values };
    for (const criterion of turned ? criteria() : []) {
      for (const name of new Set([...criterion.elements].map((field) => field.name))) {
        if (Object.hasOwn(values, name)) values[name] = controls.of(criterion).turned(values[name]);
      }
    }
    drafts.restore(form, values);
    if (turned) find("#changed-sides").hidden = false;
  }

  function markFirstUnanswered() {
    for (const criterion of desk.querySelectorAll(".criterion")) {
      controls.of(criterion).start(criterion);
      hint(criterion);
    }
    moveTo(criteria().find((criterion) => !complete(criterion)) ?? criteria()[0]);
    find(".read").focus({ preventScroll: true });
  }

  function begin() {
    const form = find("#rating");
    if (form) {
      restoreDraft(form);
      if (unfolded) for (const fold of desk.querySelectorAll("#work [data-fold]")) fold.open = true;
      markFirstUnanswered();
      resizing.disconnect();
      resizing.observe(find(".criteria") ?? form);
    }
    // A rating that was submitted in this queue but never acknowledged is sent again, unless it is the one on screen.
    const unsent = drafts.all().find((draft) => draft.sent && draft.here === desk.dataset.here && draft.url !== form?.getAttribute("hx-post"));
    if (unsent) setTimeout(() => htmx.ajax("POST", unsent.url, { source: desk, target: "#work", swap: "outerHTML", values: unsent.values }));
  }

  // The key's place counts where its character would not: other alphabets, and number rows that need Shift.
  function keyOf(event) {
    const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
    if (digit && event.key.length === 1 && event.key !== "?") return digit;
    return (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  }

  function score(key) {
    const now = find(".now");
    if (!now) return false;
    const used = controls.of(now).key(now, key);
    const by = used ? Number(used === "next") : now.closest(".criteria") && { arrowup: -1, arrowdown: 1 }[key];
    if (by) step(by);
    return Boolean(used || by);
  }

  function press(key, within) {
    const control = [...within.querySelectorAll("[data-key]")].find(
      (each) => each.dataset.key.split(" ").includes(key) && (each.closest("dialog") ?? desk) === within,
    );
    if (control?.matches("textarea, input")) control.focus();
    else control?.click();
    return Boolean(control);
  }

  function unfold() {
    const folds = [...desk.querySelectorAll("#work [data-fold]")];
    unfolded = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = unfolded;
    return true;
  }

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.altKey) return;
    if (event.target.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])")) {
      if (event.key === "Escape" && event.target.closest(".criterion")) find(".read").focus();
      if (event.target.name !== "comment") return;
      if (event.key === "Escape") find(".read").focus();
      if (event.key === "Enter" && !event.shiftKey) {
        event.preventDefault();
        if (!event.repeat) press("enter", desk);
      }
      return;
    }
    if (event.ctrlKey || event.metaKey) return;
    const key = keyOf(event);
    if (key === "enter" && event.target.matches("a:focus-visible, button:focus-visible, summary:focus-visible") && !clicked) return;
    if (key.startsWith("arrow") && event.target.matches("audio, .prose :focus-visible")) return;
    if (key === "tab") clicked = false;
    const dialog = find("dialog[open]");
    // A held key would score every criterion alike, and a key pressed while waiting is for an item not yet seen.
    if ((event.repeat || busy) && (key === "enter" || /^\w$/.test(key))) return event.preventDefault();
    const used = dialog ? press(key, dialog) : score(key) || press(key, desk) || (key === "e" && unfold());
    if (used) event.preventDefault();
  });

  // After a mouse click on "Raw" or a fold, Enter still means submit.
  let clicked = false;
  desk.addEventListener("pointerdown", () => (clicked = true));

  desk.addEventListener("click", (event) => {
    const opener = event.target.closest("[data-open]");
    if (opener) {
      const dialog = document.getElementById(opener.dataset.open);
      dialog.showModal();
      dialog.scrollTop = 0;
    }
    if (event.target.closest("[data-leave]")) drafts.forget(find("#rating").dataset.draft);
    if (event.target.closest("[data-resume]")) {
      drafts.restore(find("#rating"));
      find("#unsubmitted").hidden = true;
      find("#correcting").replaceChildren("These changes are not saved yet. Submit them, or leave your rating as it is.");
      markFirstUnanswered();
    }
    if (event.target.closest("[data-levels]")) desk.classList.toggle("no-levels");
    if (event.target.closest("[data-close]") || event.target.matches("dialog#guidelines, dialog#keys")) event.target.closest("dialog").close();
    const criterion = event.target.closest(".criterion");
    if (criterion && event.detail && controls.of(criterion).finishes(event.target)) {
      moveTo(criterion);
      step(1);
      find(".read").focus({ preventScroll: true });
    }
  });
  desk.addEventListener("close", () => find(".read")?.focus({ preventScroll: true }), true);
  // Scrolling between the press and the release of a click would make the click miss.
  desk.addEventListener("focusin", ({ target }) => moveTo(target.closest(".criterion"), !pressed));
  let pressed = false;
  for (const type of ["mousedown", "mouseup"]) document.addEventListener(type, () => (pressed = type === "mousedown"), true);
  for (const type of ["pointerover", "pointerout"]) {
    desk.addEventListener(type, (event) => {
      if (event.target.matches(".criterion input")) hint(event.target.closest(".criterion"), type === "pointerover" ? event.target : undefined);
    });
  }

  desk.addEventListener("input", (event) => {
    if (event.target.form?.id !== "rating") return;
    for (const note of desk.querySelectorAll("#trouble, #unsubmitted")) note.hidden = true;
    if (event.target.type === "radio") hint(event.target.closest(".criterion"));
  });

  desk.addEventListener("htmx:configRequest", (event) => {
    // Signing in again, in any tab, changes the token.
    event.detail.headers["X-CSRFToken"] = document.cookie.match(/csrftoken=(\w+)/)?.[1];
    if (event.target.id !== "rating") return;
    const missing = criteria().find((criterion) => !complete(criterion));
    if (missing) {
      event.preventDefault();
      moveTo(missing);
      trouble(missing.closest(".criteria") ? `${nameOf(missing)} has no score yet.` : "Choose an answer first.");
    } else drafts.keep(event.target, { sent: true, url: event.detail.path, here: desk.dataset.here });
  });
  desk.addEventListener("htmx:beforeSend", (event) => (busy = event.detail.target.id === "work"));

  desk.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig, target } }) => {
    for (const draft of drafts.all().filter((each) => each.url === requestConfig.path)) {
      if (xhr.status === 200) drafts.forget(draft.key);
      // Sending it again would only be refused again.
      else if ([400, 404, 409].includes(xhr.status)) drafts.write(draft.key, { ...draft, sent: false });
    }
    if (xhr.status !== 200 || target.id !== "work") return;
    busy = false;
    if (requestConfig.elt.closest("#skip")) drafts.forget(find("#rating").dataset.draft);
  });

  desk.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
    busy = false;
    if (xhr.status === 200) return;
    if (xhr.status === 401 || xhr.status === 403) {
      const link = Object.assign(document.createElement("a"), { textContent: "Sign in again" });
      link.href = `${desk.dataset.signIn}?next=${encodeURIComponent(desk.dataset.here)}`;
      trouble("You have been signed out. What you entered is kept.", link);
    } else if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.status < 500) {
      trouble(xhr.responseText);
    } else {
      trouble(`${xhr.status ? "The server had an error" : "The server cannot be reached"}. What you entered is kept; try again in a moment.`);
    }
  });
  desk.addEventListener("htmx:afterSwap", (event) => event.target.id === "work" && begin());
  begin();
})();
