// The class picker. ../picker.py describes its data. Nothing reaches the server until a button is
// pressed, and then the request carries the text that is on screen.

const MOST_OPTIONS = 50;
const SEEN_MS = 300;
const drafts = new Map();
const folded = (text) => text.normalize("NFC").trim().replace(/\s+/g, " ").toLowerCase();
let pickers = 0;

// The classes whose names hold every word typed: an exact match first, then those that begin so.
function matching(classes, text) {
  const whole = folded(text), words = whole.split(" ");
  const rank = (each) => (each.name === text.trim() ? 0 : each.key === whole ? 1 : each.key.startsWith(whole) ? 2 : 3);
  return classes.filter((each) => words.every((word) => each.key.includes(word))).sort((a, b) => rank(a) - rank(b));
}

class Picker {
  list = make("div.options", { role: "listbox", id: `ssvq-options-${++pickers}`, hidden: true, tabIndex: -1, onmousedown: (event) => event.preventDefault() });
  box = make("input", {
    role: "combobox", "aria-label": "Class", "aria-controls": this.list.id, autocomplete: "off", spellcheck: false,
    onfocus: () => { this.box.select(); this.load(); },
    onclick: () => this.open(),
    oninput: () => { this.edited(); this.open(); },
    onblur: () => this.close(),
    onkeydown: (event) => this.key(event),
  });
  badge = make("span.badge.warning", { hidden: true }, "new class");
  note = make("input.note", {
    "aria-label": "Note", placeholder: "Note",
    oninput: () => this.edited(),
    onkeydown: (event) => ["Enter", "Escape"].includes(event.key) && this.note.blur(),
  });
  row = make("div.buttons");
  wide = make("div.wide-buttons");
  message = make("div");
  element = make("div.picker", {}, make("div.boxes", {}, make("div.class-box", {}, this.box, this.badge, this.list), this.note, this.row), this.message, this.wide);
  classes = [];
  options = [];

  update() {
    const { data } = this, answer = data.answered;
    this.element.dataset.ssvqSubject = data.subject;
    this.box.placeholder = data.prompt;
    this.note.hidden = !data.note;
    if (this.sent && (answer?.id === this.sent.id || data.tab !== this.sent.tab)) {
      if (answer?.stored && !data.keep) drafts.delete(this.draft), (this.draft = null);
      this.warning = answer?.warning && { ...this.sent, accepted: answer.warning };
      this.sent = null;
      this.loading = null;
    }
    if (this.warning?.subject !== data.subject) this.warning = null;
    if (this.draft !== data.draft) {
      this.draft = data.draft;
      [this.box.value, this.note.value, this.chosen] = drafts.get(data.draft) ?? [data.value, ""];
      this.close();
    }
    this.show();
    this.say(data.problem && make("div.problem.refusal", { role: "alert" }, data.problem));
  }

  // Buttons are changed in place: one that was replaced between press and release would lose the click.
  show() {
    const typed = this.box.value.trim();
    const { buttons, subject } = this.data;
    for (const [row, below] of [[this.row, false], [this.wide, true]]) {
      const own = buttons.filter((button) => button.below === below);
      own.forEach((button, at) => {
        const element = row.children[at] ?? row.appendChild(make("button.button", { onclick: () => this.clicked(element) }));
        const text = (typed && button.once_typed) || button.text;
        if (element.textContent !== text + button.shortcut) fill(element, make("span", {}, text), button.shortcut && make("kbd", {}, button.shortcut));
        if (element.subject === subject && element.button.default !== button.default) element.changedAt = performance.now();
        const idle = Boolean(button.once_typed) && !typed && !button.default;
        Object.assign(element, { button, subject, title: button.tip, disabled: button.disabled || idle });
        element.dataset.ssvqKey = button.shortcut.toLowerCase();
        element.classList.toggle("ssvq-primary", button === buttons[0]);
      });
      while (row.children.length > own.length) row.lastChild.remove();
    }
    this.badge.hidden = !(typed && this.needs === "class" && this.loaded && !this.exact() && (this.chosen === typed || !matching(this.classes, typed).length));
  }

  // A new model may change the class that a button stands for. It must be seen before it counts.
  clicked(element) {
    if (performance.now() - element.changedAt < SEEN_MS) element.animate({ opacity: [0.3, 1] }, 200);
    else this.press(element.button);
  }

  get needs() {
    return this.data.buttons[0].needs;
  }

  say(element) {
    const { warning } = this;
    const button = (text, onclick) => make("button.button", { onclick }, text);
    fill(this.message, warning ? make(
      "div.question", { role: "alert" }, make("span", {}, warning.accepted),
      button("Yes, go on", () => this.send(warning)),
      button("Cancel", () => { this.warning = null; this.say(); }),
    ) : element);
    this.message.firstChild?.scrollIntoView({ block: "nearest" });
  }

  edited(chosen) {
    this.chosen = chosen ?? (this.chosen === this.box.value.trim() ? this.chosen : undefined);
    this.warning = null;
    drafts.set(this.draft, [this.box.value, this.note.value, this.chosen]);
    this.show();
    this.say();
  }

  // The list is fetched when the box is entered, so that thousands of classes cost the page nothing.
  load() {
    return (this.loading = call(this.data.classes).then((response) => response.json()).then(({ names, keepCase }) => {
      this.keepCase = keepCase;
      this.classes = names.map(([name, about]) => ({ name, about, key: folded(name) }));
      this.loaded = true;
      this.show();
      if (!this.list.hidden) this.open(this.options[this.at]?.name);
      return true;
    }, (error) => this.complain(error.message)));
  }

  complain(words) {
    this.say(make("div.problem", { role: "alert" }, words));
  }

  // The class that the text names. Where case tells classes apart, the text must be exact.
  exact() {
    const typed = this.box.value.trim(), same = this.classes.filter((each) => each.key === folded(typed));
    return same.find((each) => each.name === typed) ?? (same.length === 1 && !this.keepCase ? same[0] : undefined);
  }

  open(marked) {
    if (this.needs === "text") return;
    const typed = this.box.value.trim(), found = matching(this.classes, typed), exact = this.exact();
    this.options = found.slice(0, MOST_OPTIONS);
    if (typed && this.loaded && !exact && this.needs === "class") this.options.push({ name: typed, fresh: true });
    const more = found.length - MOST_OPTIONS;
    const rows = this.options.map((option, at) => make(
      option.fresh ? "div.option.fresh" : "div.option",
      { role: "option", id: `${this.list.id}-${at}`, onclick: () => this.choose(option) },
      make("span", {}, option.fresh ? `New class: ${option.name}` : option.name), make("span.faint", {}, option.about),
    ));
    fill(this.list, ...rows, more > 0 && make("div.option.faint", {}, `${more.toLocaleString("en")} more. Type to narrow the list.`));
    this.list.hidden = false;
    this.box.setAttribute("aria-expanded", true);
    this.place();
    // Enter takes a class only if there is no doubt which is meant.
    const kept = this.options.findIndex((option) => option.name === marked && !option.fresh);
    const plain = exact || !found.length || (found.length === 1 && found[0].key !== folded(typed));
    this.mark(kept >= 0 ? kept : typed && plain ? 0 : -1);
  }

  // The list is fixed to the window, so that no scrolling container cuts it off.
  place() {
    const { left, top, bottom, width } = this.box.getBoundingClientRect(), below = innerHeight - bottom;
    const down = below > 260 || below > top;
    Object.assign(this.list.style, {
      left: `${left}px`, minWidth: `${width}px`, maxWidth: `${innerWidth - left - 16}px`,
      top: down ? `${bottom + 2}px` : "", bottom: down ? "" : `${innerHeight - top + 2}px`,
      maxHeight: `${Math.min(320, (down ? below : top) - 48)}px`,
    });
    this.following ||= requestAnimationFrame(() => {
      this.following = null;
      if (!this.list.hidden && this.element.isConnected) this.place();
    });
  }

  close() {
    this.list.hidden = true;
    this.box.setAttribute("aria-expanded", false);
  }

  mark(at) {
    this.at = at;
    [...this.list.children].forEach((row, place) => row.setAttribute("aria-selected", place === at));
    this.box.setAttribute("aria-activedescendant", this.list.children[at]?.id ?? "");
    this.list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  choose(option) {
    this.box.value = option.name;
    this.edited(option.name);
    this.close();
    if (this.data.instant) this.press(this.data.buttons[0]);
  }

  async key(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") {
      this.box.blur();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (this.list.hidden) return this.open();
      const count = this.options.length;
      if (count) this.mark(event.key === "ArrowDown" ? (this.at + 1) % count : (Math.max(this.at, 0) + count - 1) % count);
    } else if (event.key === "Enter" && !event.repeat) {
      if (!(await (this.loading ?? this.load()))) return;
      if (!this.list.hidden && this.options[this.at]) this.choose(this.options[this.at]);
      else if (this.box.value.trim()) this.press(this.data.buttons[0]);
    }
  }

  async press(button) {
    const { subject, buttons } = this.data, typed = this.box.value.trim(), note = this.note.value;
    let label = button.needs === "nothing" ? button.default : typed || button.default;
    if (button.needs !== "nothing" && !label) return this.ask(button.needs === "text" ? "Type a name first." : "Choose a class first.");
    if (typed && ["class", "existing"].includes(button.needs)) {
      if (!(await (this.loading ?? this.load())) || typed !== this.box.value.trim()) return;
      const exact = this.exact(), partly = matching(this.classes, typed).length;
      if (exact) label = exact.name;
      else if (button.needs === "existing") return this.ask(partly ? "Choose one of the classes listed." : `No class is called “${typed}”.`);
      else if (partly && this.chosen !== typed) return this.ask(`No class is called “${typed}”. Choose one from the list, or make it a new class.`);
    }
    this.send({ subject, button: [buttons.indexOf(button), button.text], label, note, accepted: "" });
  }

  ask(words) {
    this.box.focus();
    this.complain(words);
    this.open();
  }

  // One request at a time, so that a double click stores one step.
  send(request) {
    if (this.sent || request.subject !== this.data.subject) return;
    this.sent = { ...request, tab: this.data.tab, id: `${Date.now()} ${Math.random()}` };
    this.close();
    if (this.data.instant) document.activeElement.blur();
    this.streamlit.setStateValue("request", this.sent);
  }
}

export default component(Picker);
