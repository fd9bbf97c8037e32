// A line that follows background work by asking the server, and has the page redrawn when told to.

const POLL_MS = 500;
const BUTTONS = { running: "Cancel", cancelled: "Resume", failed: "Try again" };

class Progress {
  facts = make("div.status");
  words = make("span");
  bar = make("progress");
  button = make("button.button", { onclick: () => this.poll(this.action) });
  job = make("div.job", {}, make("div", {}, this.words, this.bar), this.button);
  element = make("div.progress", {}, this.facts, this.job);

  update() {
    this.show(this.data.report);
    this.timer ??= setInterval(() => this.asking || this.poll(), POLL_MS);
  }

  async poll(action) {
    if (!this.element.isConnected) return clearInterval(this.timer);
    const data = this.data;
    this.asking = true;
    try {
      const report = await (await call(data.address, action)).json();
      if (data !== this.data) return; // the page has brought newer news
      this.show(report);
      // A new run would cut short one that may be storing a click.
      const idle = document.querySelector("[data-test-script-state='notRunning']");
      if (report.redraw && idle) this.streamlit.setTriggerValue("redraw", true);
    } catch {
      // Streamlit itself says when the server is gone, and runs the page again when it is back.
    } finally {
      this.asking = false;
    }
  }

  show({ facts = [], job }) {
    if (String(facts) !== this.shown) {
      const [name, ...rest] = facts;
      fill(this.facts, name && make("b", { title: name }, name), ...rest.map((fact) => make("span", {}, fact)));
      this.shown = String(facts);
    }
    this.job.hidden = !job;
    this.words.textContent = job?.words ?? "";
    if (!job) return;
    this.words.className = job.state === "failed" ? "ssvq-problem" : "ssvq-faint";
    Object.assign(this.bar, { hidden: job.state !== "running", value: job.done });
    this.button.textContent = BUTTONS[job.state];
    this.action = job.state === "running" ? "cancel" : "retry";
  }
}

export default component(Progress);
