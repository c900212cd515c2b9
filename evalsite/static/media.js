// Enlarging an attached image, and playing one sound at a time.

(() => {
  function enlarge(source) {
    const dialog = document.createElement("dialog");
    dialog.className = "zoom";
    dialog.ariaLabel = "Enlarged image";
    dialog.innerHTML = `<div class="row">
        <button data-key="+">Zoom in <kbd>+</kbd></button><button data-key="-">Zoom out <kbd>-</kbd></button>
        <output class="soft"></output><button class="push" data-key="Escape">Close <kbd>Esc</kbd></button>
      </div><div class="view" tabindex="0" autofocus><img alt="The attached image, enlarged"></div>`;
    const view = dialog.querySelector(".view");
    const image = dialog.querySelector("img");
    image.src = source.src;
    document.body.append(dialog);
    dialog.showModal();

    const fit = Math.min(view.clientWidth / source.naturalWidth, view.clientHeight / source.naturalHeight);
    let scale = fit;
    function zoom(factor) {
      const across = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
      const down = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
      scale = Math.min(Math.max(scale * factor, Math.min(fit, 1)), Math.max(fit, 1) * 8);
      image.width = source.naturalWidth * scale;
      view.scrollTo(across * view.scrollWidth - view.clientWidth / 2, down * view.scrollHeight - view.clientHeight / 2);
      dialog.querySelector("output").value = `${Math.round(scale * 100)}%`;
    }
    zoom(1);

    const actions = { "+": () => zoom(1.5), "=": () => zoom(1.5), "-": () => zoom(1 / 1.5), Escape: () => dialog.close() };
    dialog.addEventListener("click", (event) => actions[event.target.closest("[data-key]")?.dataset.key]?.());
    dialog.addEventListener("keydown", (event) => {
      // Focus can linger here for a moment after closing, and those keys are for the page.
      if (!dialog.open) return;
      // A key pressed here must not score the item behind the dialog.
      event.stopPropagation();
      actions[event.key]?.();
    });
    dialog.addEventListener("close", () => dialog.remove());
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-zoom]");
    const image = link?.querySelector("img");
    if (!image?.naturalWidth) return;
    event.preventDefault();
    // After a mouse click, Enter should go on submitting the rating rather than open the image again.
    if (event.detail) link.blur();
    enlarge(image);
  });

  // These two events do not bubble, so they are caught on the way down.
  document.addEventListener("play", (event) => {
    for (const player of document.querySelectorAll("audio")) if (player !== event.target) player.pause();
  }, true);

  document.addEventListener("error", (event) => {
    const figure = event.target.closest?.(".attachments figure");
    figure?.insertAdjacentHTML("beforeend", '<p class="note error" role="alert">This file did not load. Reload the page to try again.</p>');
  }, true);
})();
