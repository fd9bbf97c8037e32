// One page of a table. ../table.py describes its data. Ticks show at once, and are sent by row key.

const LONG_CELL = 32;
const localTime = (text) => (Number.isNaN(Date.parse(text)) ? text : new Date(text).toLocaleString("sv"));

class Table {
  head = make("thead");
  body = make("tbody");
  window = make("div.rows", {}, make("table", {}, this.head, this.body));
  foot = make("div.table-foot");
  element = make("div.data-table", {}, this.window, this.foot);

  update() {
    const { place, columns, keys, height } = this.data;
    if (place.epoch !== this.place?.epoch) this.place = place;
    this.window.style.maxHeight = `${height}px`;
    // Rows are left alone unless they changed, so that no click lands on a row that is being replaced.
    const rows = JSON.stringify([columns, keys, place.sort, place.descending]);
    if (rows !== this.rows) this.drawRows();
    const view = [place.sort, place.descending, place.page].join();
    if (view !== this.view) this.window.scrollTop = 0;
    [this.rows, this.view] = [rows, view];
    this.drawTicks();
  }

  drawRows() {
    const { columns, keys, ticks, place } = this.data;
    const box = (label, onclick) => make("label", {}, make("input", { type: "checkbox", "aria-label": label, onclick }));
    fill(this.head, make("tr", {}, ticks && make("th.tick", {}, box("Tick all rows", () => this.tickAll())), ...columns.map((column) => make(
      `th.${column.kind}`,
      { title: column.tip, "aria-sort": column.name !== place.sort ? "none" : place.descending ? "descending" : "ascending" },
      make("button", { onclick: () => this.sortBy(column.name) }, column.title),
    ))));
    fill(this.body, ...keys.map((key, row) => make(
      "tr", {},
      ticks && make("td.tick", {}, box(`Tick ${columns[0].cells[row]}`, (event) => this.tick(row, event))),
      ...columns.map(({ kind, cells: { [row]: cell } }) => make(
        kind === "text" && cell.length > LONG_CELL ? "td.long" : `td.${kind}`,
        { title: kind === "brief" ? cell : "" },
        kind === "time" ? localTime(cell) : cell,
      )),
    )));
  }

  drawTicks() {
    const { keys, total, pageRows, ticks } = this.data, { page } = this.data.place;
    const ticked = new Set(this.place.ticked ?? keys), count = this.place.ticked?.length ?? total;
    if (ticks) {
      keys.forEach((key, row) => (this.body.rows[row].querySelector("input").checked = ticked.has(key)));
      Object.assign(this.head.querySelector("input"), { checked: count > 0 && count === total, indeterminate: count > 0 && count < total });
    }
    const first = page * pageRows, paged = total > pageRows;
    const range = paged ? `${(first + 1).toLocaleString("en")} to ${(first + keys.length).toLocaleString("en")} of ` : "";
    const words = range + counted(total, "row") + (count ? `, ${count.toLocaleString("en")} ticked` : "");
    const turn = (text, to, disabled) => paged && make("button", { disabled, onclick: () => this.send({ page: to }) }, text);
    if (this.foot.firstChild?.textContent === words) return;
    fill(this.foot, make("span.faint", {}, words), turn("Previous", page - 1, !page), turn("Next", page + 1, first + keys.length >= total));
  }

  // With Shift, everything from the row that was clicked before.
  tick(row, event) {
    const { keys } = this.data, ticked = new Set(this.place.ticked ?? keys);
    const from = event.shiftKey && keys.includes(this.last) ? keys.indexOf(this.last) : row;
    for (const key of keys.slice(Math.min(from, row), Math.max(from, row) + 1)) ticked[event.target.checked ? "add" : "delete"](key);
    this.last = keys[row];
    this.send({ ticked: [...ticked] });
  }

  tickAll() {
    this.send({ ticked: this.place.ticked?.length === 0 ? null : [] });
  }

  // Up, then down, then back to the table's own order.
  sortBy(name) {
    const again = this.place.sort === name;
    this.send({ sort: again && this.place.descending ? "" : name, descending: again && !this.place.descending, page: 0 });
  }

  send(changes) {
    this.place = { ...this.place, ...changes };
    this.drawTicks();
    this.streamlit.setStateValue("place", this.place);
  }
}

export default component(Table);
