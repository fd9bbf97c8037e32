// The keys of the Label page. Only the browser knows how long a record has really been on screen, so
// the guard against double presses and held keys lives here. The database, for its part, takes one
// answer for each showing.
(() => {
  if (window.ssvqKeys) return;
  window.ssvqKeys = true;

  const SEEN_MS = 300;
  const card = () => document.querySelector("[data-ssvq-showing]");
  let showing, shownAt = 0, lastTry = -Infinity;

  // A new record is brought into view, and its time on screen counts from then.
  function look() {
    const now = card()?.dataset.ssvqShowing;
    if (now === showing) return;
    [showing, shownAt] = [now, performance.now()];
    for (let around = card(); around; around = around.parentElement) {
      if (around.scrollTop) around.scrollTop = 0;
    }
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
    if (!card() || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const answers = document.querySelector(`[data-ssvq-subject="${showing}"]`);
    if (event.key === "/") {
      event.preventDefault();
      document.querySelector(".st-key-answers .ssvq-class-box input")?.focus();
    } else if (event.key.length === 1 && event.key !== " " && !refused(event)) {
      answers?.querySelector(`[data-ssvq-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
    }
  }, true);

  window.addEventListener("click", (event) => {
    if (event.isTrusted && card() && event.target.closest(".st-key-answers button")) refused(event);
  }, true);

  // The curator's name is remembered in a cookie, so that it outlives a reload.
  document.addEventListener("input", (event) => {
    if (!event.target.closest(".st-key-curator")) return;
    const name = encodeURIComponent(event.target.value);
    document.cookie = `ssvq_curator=${name}; max-age=31536000; path=/; SameSite=Strict`;
  });
})();
