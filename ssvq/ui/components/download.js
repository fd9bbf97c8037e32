// A button that fetches a file from the server and saves it, or says why it could not.

class Download {
  button = make("button.button", { onclick: () => this.save() });
  problem = make("div.problem", { role: "alert" });
  element = make("div.download", {}, this.button, this.problem);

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
      const href = URL.createObjectURL(await (await call(address)).blob());
      make("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 600_000);
    } catch (error) {
      this.problem.textContent = error.message;
    }
    this.button.disabled = false;
    this.update();
  }
}

export default component(Download);
