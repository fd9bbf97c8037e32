// A button that fetches a file from the server and saves it, or says why it could not.

const POLL_MS = 300;

class Download {
  button = make("button.button", { onclick: () => this.save() });
  words = make("span.faint");
  bar = make("progress");
  cancel = make("button.button", { onclick: () => (this.action = "cancel") }, "Cancel");
  job = make("div.job", { hidden: true }, make("div", {}, this.words, this.bar), this.cancel);
  problem = make("div.problem", { role: "alert" });
  element = make("div.download", {}, this.button, this.job, this.problem);

  update() {
    this.button.textContent = this.button.disabled ? "Preparing…" : `↓ ${this.data.text}`;
    this.button.classList.toggle("ssvq-primary", this.data.primary);
  }

  async save() {
    const { address, name } = this.data;
    this.problem.textContent = "";
    this.button.disabled = true;
    this.update();
    try {
      const file = await this.fetch(address);
      if (file) {
        const href = URL.createObjectURL(file);
        make("a", { href, download: name }).click();
        setTimeout(() => URL.revokeObjectURL(href), 600_000);
      }
    } catch (error) {
      this.problem.textContent = error.message;
    }
    [this.button.disabled, this.job.hidden] = [false, true];
    this.update();
  }

  // The server answers with the file, or with the progress of the job that is making it.
  async fetch(address) {
    this.action = "";
    for (let action = "start"; ; action = this.action) {
      const response = await call(address, action);
      if (response.headers.get("content-type") !== "application/json") return response.blob();
      const job = await response.json();
      if (job.state === "cancelled") return null;
      [this.job.hidden, this.words.textContent, this.bar.value] = [false, job.words, job.done];
      await new Promise((go) => setTimeout(go, POLL_MS));
    }
  }
}

export default component(Download);
