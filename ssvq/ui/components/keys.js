// Only the browser knows how long a record has really been on screen, so the guard against double
// presses and held keys lives here. The database, for its part, takes one answer for each showing.
(() => {
  if (window.ssvqKeys) return;
  window.ssvqKeys = true;

  const SEEN_MS = 300;
  const card = () => document.querySelector("[data-ssvq-showing]");
  let showing, shownAt = 0, lastTry = -Infinity;

  function look() {
    const now = card()?.dataset.ssvqShowing;
    if (now !== showing) [showing, shownAt] = [now, performance.now()];
  }
  look();
  new MutationObserver(look).observe(document.body, {
    childList: true,
    subtree: true,
    attributeFilter: ["data-ssvq-showing"],
  });

  // Refused presses count as tries too, so neither a stream of them nor a word typed outside its
  // box gets through.
  function refused(event) {
    const tooSoon = event.repeat || event.timeStamp - Math.max(shownAt, lastTry) < SEEN_MS;
    lastTry = event.timeStamp;
    if (tooSoon) {
      event.preventDefault();
      event.stopImmediatePropagation();
      card().animate({ opacity: [0.5, 1] }, 200);
    }
    return tooSoon;
  }

  window.addEventListener("keydown", (event) => {
    const typing = event.target.closest?.("input, textarea, [contenteditable]");
    if (!card() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (typing) {
      // Shortcuts are silent inside a box, so give a way out that needs no mouse.
      const done = event.key === "Escape" || (event.key === "Enter" && typing.closest("[class*='st-key-note-']"));
      if (done) setTimeout(() => typing.blur());
    } else if (event.key === "/") {
      event.preventDefault();
      document.querySelector("[class*='st-key-search-'] input")?.focus();
    } else if (event.key.length === 1 && !refused(event) && /[1-9]/.test(event.key)) {
      // Streamlit's shortcuts miss the keypad, and digits that need Shift.
      event.stopImmediatePropagation();
      document.querySelector(`.st-key-candidate-${event.key}-${showing} button`)?.click();
    }
  }, true);

  window.addEventListener("click", (event) => {
    if (event.isTrusted && card() && event.target.closest(".st-key-answers button")) refused(event);
  }, true);

  document.addEventListener("input", (event) => {
    if (!event.target.closest(".st-key-curator")) return;
    const name = encodeURIComponent(event.target.value);
    document.cookie = `ssvq_curator=${name}; max-age=31536000; path=/; SameSite=Strict`;
  });
})();
