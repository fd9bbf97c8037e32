// The map: a canvas to pan, zoom, click and lasso, with a legend that filters it.

const ROLES = [
  { words: "Not labelled by a person", mark: "●", size: 1 },
  { words: "Set B", mark: "○", size: 1, hollow: true },
  { words: "Labelled by a person", mark: "◆", size: 1.5, corners: 4 },
  { words: "Exemplar, not confirmed", mark: "☆", size: 2.4, corners: 10, hollow: true },
  { words: "Exemplar", mark: "★", size: 2.4, corners: 10 },
];
const LEGEND_ROWS = 200;
const UNIT = 32000; // places arrive as whole numbers, this many to one unit of the map
const REACH = 9; // pixels from a point within which the pointer is on it
const MANY_ALONE = 200; // more records without relatives than this start hidden

// The curator's place on each map. It outlives new data, and visits to other pages.
const places = (window.ssvqMapPlaces ??= new Map());

function unpack(Kind, text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Kind(bytes.buffer);
}

function inside(outline, x, y) {
  let within = false;
  for (let at = 0, [x0, y0] = outline.at(-1); at < outline.length; at++) {
    const [x1, y1] = outline[at];
    if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) within = !within;
    [x0, y0] = [x1, y1];
  }
  return within;
}

function trace(pen, x, y, radius, corners) {
  if (!corners) return pen.arc(x, y, radius, 0, 2 * Math.PI);
  for (let corner = 0; corner < corners; corner++) {
    const angle = (2 * Math.PI * corner) / corners;
    const reach = corners > 4 && corner % 2 ? radius / 2.2 : radius;
    pen.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  pen.closePath();
}

class Chart {
  button = (words, onclick, title = "") => make("button.button", { onclick, title }, words);
  tools = ["Move", "Lasso"].map((tool) => this.button(tool, () => this.change({ tool })));
  clear = this.button("Clear selection", () => this.pick([]));
  lonely = this.button("", () => this.change({ alone: !this.place.alone }));
  key = make("div.map-key");
  canvas = make("canvas", { role: "img", "aria-label": "The map of the records" });
  tip = make("div.map-tip", { hidden: true });
  search = make("input", { placeholder: "Filter", "aria-label": "Filter the legend" });
  rows = make("div.map-rows");
  element = make(
    "div.map",
    {},
    make(
      "div.map-tools",
      {},
      ...this.tools,
      this.button("+", () => this.zoom(1.6), "Zoom in, or Ctrl and the wheel"),
      this.button("−", () => this.zoom(1 / 1.6), "Zoom out"),
      this.button("Whole map", () => this.change({ x: 0, y: 0, zoom: 1 })),
      this.lonely,
      this.clear,
    ),
    make("div.map-area", {}, this.canvas, this.tip),
    make("div.map-legend", {}, this.search, this.rows),
    this.key,
  );

  constructor() {
    const canvas = this.canvas;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = { path: [[event.offsetX, event.offsetY]], lasso: this.place.tool === "Lasso" || event.shiftKey };
    };
    canvas.onpointermove = ({ offsetX, offsetY }) => (this.drag ? this.move(offsetX, offsetY) : this.hover(offsetX, offsetY));
    canvas.onpointerup = () => this.release();
    canvas.onpointerleave = () => this.hover(-99, -99);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 150), event.offsetX, event.offsetY);
    };
    this.search.oninput = () => this.change({ query: this.search.value });
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  update() {
    const data = this.data;
    this.points = unpack(Int16Array, data.points);
    [this.positions, this.series] = [data.positions, data.series].map((text) => unpack(Int32Array, text));
    [this.roles, this.alone] = [data.roles, data.alone].map((text) => unpack(Uint8Array, text));
    this.aloneCount = this.alone.reduce((sum, one) => sum + one, 0);
    this.counts = data.entries.map(() => 0);
    for (const series of this.series) this.counts[series]++;
    // Grey points come first, so that coloured ones lie above them; then by role.
    const layer = (at) => (this.series[at] ? ROLES.length : 0) + this.roles[at];
    this.order = Uint32Array.from(this.series.keys()).sort((a, b) => layer(a) - layer(b) || this.series[a] - this.series[b]);
    if (!places.has(data.stamp)) {
      const alone = this.aloneCount <= MANY_ALONE || this.aloneCount === this.alone.length;
      places.set(data.stamp, { x: 0, y: 0, zoom: 1, tool: "Move", query: "", filters: new Map(), picked: new Set(), alone });
    }
    const arriving = this.place !== places.get(data.stamp);
    this.place = places.get(data.stamp);
    if (!this.place.filters.has(data.by)) this.place.filters.set(data.by, { only: false, names: new Set() });
    this.filter = this.place.filters.get(data.by);
    if (arriving) this.search.value = this.place.query;
    if (arriving && this.place.picked.size) this.pick([...this.place.picked]);
    const marks = ROLES.map(({ mark, words }) => make("span", { title: words === "Set B" ? data.setB : "" }, `${mark} ${words}`));
    fill(this.key, ...marks.filter((_, role) => this.roles.includes(role)));
    this.change({});
  }

  change(changes) {
    const place = Object.assign(this.place, changes);
    const { only, names } = this.filter;
    const on = this.data.entries.map(({ name }) => names.has(name) === only);
    this.visible = this.order.filter((at) => on[this.series[at]] && (place.alone || !this.alone[at]));
    for (const tool of this.tools) tool.setAttribute("aria-pressed", tool.textContent === place.tool);
    this.canvas.style.cursor = place.tool === "Lasso" ? "crosshair" : "grab";
    this.clear.hidden = !place.picked.size;
    this.lonely.hidden = !this.aloneCount;
    this.lonely.textContent = `${place.alone ? "Hide" : "Show"} ${counted(this.aloneCount, "singleton")}`;
    this.on = on;
    this.box = [0, 1].map((axis) => {
      const values = this.points.filter((_, at) => at % 2 === axis && (place.alone || !this.alone[at >> 1]));
      const [low, high] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), values[0] ?? 0) / UNIT);
      return { middle: (low + high) / 2, size: Math.max(high - low, 0.2) };
    });
    this.showLegend();
    this.redraw();
  }

  showLegend() {
    const { entries, scale } = this.data;
    const query = scale ? "" : this.place.query.trim().toLowerCase();
    const refilter = (changes) => (Object.assign(this.filter, changes), this.change({}));
    const row = (number) => {
      const { name, colour } = entries[number];
      const toggle = () => (this.filter.names.delete(name) || this.filter.names.add(name), refilter({}));
      const swatch = make("span.swatch");
      swatch.style.setProperty("--colour", colour);
      const count = make("span.faint", {}, ` (${this.counts[number].toLocaleString("en")})`);
      return make(
        "div",
        {},
        make("button", { onclick: toggle, "aria-pressed": this.on[number] }, swatch, name, count),
        make("button.only", { onclick: () => refilter({ only: true, names: new Set([name]) }) }, "only"),
      );
    };
    const named = scale ? [] : [...entries.keys()].slice(1);
    const found = [...named, 0].filter((at) => this.counts[at] && entries[at].name.toLowerCase().includes(query));
    const all = make("button.all", { onclick: () => refilter({ only: false, names: new Set() }) }, "Show all");
    const more = found.length - LEGEND_ROWS;
    const bar = scale && make("div.map-scale", {}, ...scale.ends.map((end) => make("span", {}, end)));
    bar && bar.style.setProperty("--colours", scale.colours.join());
    this.search.hidden = Boolean(scale);
    const rest = more > 0 && make("div.faint", {}, `${more.toLocaleString("en")} more: type to find them`);
    fill(this.rows, bar, this.on.includes(false) && all, ...found.slice(0, LEGEND_ROWS).map(row), rest);
  }

  // Pixels for one unit of the map, across and down. It is stretched to suit the window.
  get scales() {
    const across = (this.canvas.clientWidth - 90) / this.box[0].size;
    const down = (this.canvas.clientHeight - 50) / this.box[1].size;
    return [Math.min(across, 2.4 * down), Math.min(down, 1.5 * across)].map((fit) => fit * this.place.zoom);
  }

  projection() {
    const [across, down] = this.scales;
    const [x, y] = [this.box[0].middle + this.place.x, this.box[1].middle + this.place.y];
    const [left, top] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
    return (mapX, mapY) => [left + (mapX - x) * across, top - (mapY - y) * down];
  }

  locator() {
    const project = this.projection();
    return (at) => project(this.points[2 * at] / UNIT, this.points[2 * at + 1] / UNIT);
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const place = this.place;
    const [dx, dy] = [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2];
    const [across, down] = this.scales;
    const zoom = Math.max(0.8, Math.min(400, place.zoom * factor));
    const shift = 1 - place.zoom / zoom;
    Object.assign(place, { zoom, x: place.x + (dx / across) * shift, y: place.y - (dy / down) * shift });
    this.redraw();
  }

  move(x, y) {
    const { path, lasso } = this.drag;
    if (path.length === 1 && Math.hypot(x - path[0][0], y - path[0][1]) < 4) return;
    if (!lasso) {
      this.place.x -= (x - path.at(-1)[0]) / this.scales[0];
      this.place.y += (y - path.at(-1)[1]) / this.scales[1];
    }
    path.push([x, y]);
    this.tip.hidden = true;
    this.redraw();
  }

  release() {
    if (!this.drag) return;
    const [{ path, lasso }, locate] = [this.drag, this.locator()];
    this.drag = null;
    const positions = (points) => Array.from(points, (at) => this.positions[at]);
    if (path.length === 1) {
      const at = this.nearest(...path[0]);
      if (at >= 0) this.pick(positions([at]));
    } else if (lasso) this.pick(positions(this.visible.filter((at) => inside(path, ...locate(at)))));
  }

  pick(positions) {
    this.change({ picked: new Set(positions) });
    this.streamlit.setStateValue("picked", { stamp: this.data.stamp, positions });
  }

  nearest(x, y) {
    const locate = this.locator();
    let [best, least] = [-1, REACH];
    for (const at of this.visible) {
      const [across, down] = locate(at);
      const distance = Math.hypot(across - x, down - y);
      if (distance <= least) [best, least] = [at, distance];
    }
    return best;
  }

  async hover(x, y) {
    const at = this.nearest(x, y);
    if (at === this.hovered) return;
    this.hovered = at;
    this.tip.hidden = true;
    if (at < 0) return;
    await new Promise((go) => setTimeout(go, 60)); // ask only about a point that the pointer rests on
    if (at !== this.hovered) return;
    const lines = await call(this.data.describe, this.positions[at]).then((answer) => answer.json(), () => null);
    if (!lines || at !== this.hovered) return;
    fill(this.tip, ...lines.map((line) => make("div", {}, line)));
    this.tip.hidden = false;
    const left = Math.max(0, Math.min(x + 12, this.canvas.clientWidth - this.tip.offsetWidth));
    Object.assign(this.tip.style, { left: `${left}px`, top: `${y + 14}px` });
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.visible && this.canvas.clientWidth) this.draw();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(this.canvas);
    const [ink, paper] = [style.color, style.getPropertyValue("--st-background-color") || "white"];
    const { picked, zoom } = this.place;
    const radius = Math.max(1.2, Math.min(4, (130 * Math.sqrt(zoom)) / Math.sqrt(this.visible.length + 1)));
    const [locate, taken] = [this.locator(), new Int32Array(width * height).fill(-1)];
    let last;
    for (const at of this.visible) {
      const [x, y] = locate(at);
      if (x < 0 || y < 0 || x >= width || y >= height) continue;
      const chosen = picked.has(this.positions[at]);
      const look = (this.series[at] * ROLES.length + this.roles[at]) * 2 + chosen;
      const pixel = Math.floor(y) * width + Math.floor(x);
      if (taken[pixel] === look) continue; // a large map has many equal marks on one pixel
      taken[pixel] = look;
      const role = ROLES[this.roles[at]];
      if (last !== look) {
        const colour = this.data.entries[this.series[at]].colour;
        const hollow = role.hollow && role.corners;
        Object.assign(pen, { fillStyle: hollow ? paper : colour, strokeStyle: role.hollow && !hollow ? colour : ink });
        pen.globalAlpha = (picked.size > 1 && !chosen ? 0.25 : 1) * (this.series[at] ? 1 : 0.6);
        pen.lineWidth = role.hollow ? 1 : 0.6;
        last = look;
      }
      pen.beginPath();
      trace(pen, x, y, radius * role.size, role.corners);
      if (role.corners || !role.hollow) pen.fill();
      if (role.corners || role.hollow) pen.stroke();
    }
    Object.assign(pen, { globalAlpha: 1, strokeStyle: ink, lineWidth: 1.5 });
    pen.beginPath();
    if (picked.size === 1) trace(pen, ...locate(this.positions.indexOf([...picked][0])), radius + 6);
    pen.stroke();
    pen.beginPath();
    if (this.drag?.lasso) for (const corner of this.drag.path) pen.lineTo(...corner);
    pen.closePath();
    pen.stroke();
    this.drawNames(pen, ink, paper, style.fontFamily);
  }

  // Nobody can tell forty colours apart, so names go on the map wherever they do not overlap.
  drawNames(pen, ink, paper, font) {
    Object.assign(pen, { font: `12px ${font}`, textAlign: "center", fillStyle: ink, strokeStyle: paper, lineWidth: 3, lineJoin: "round" });
    const [project, placed] = [this.projection(), []];
    this.data.entries.forEach(({ name, at }, number) => {
      if (!at || !this.on[number]) return;
      const words = name.length > 32 ? `${name.slice(0, 16)}…${name.slice(-15)}` : name;
      const [[x, y], half] = [project(...at), pen.measureText(words).width / 2];
      if (placed.some((other) => Math.abs(other.x - x) < other.half + half + 4 && Math.abs(other.y - y) < 14)) return;
      placed.push({ x, y, half });
      pen.strokeText(words, x, y - 8);
      pen.fillText(words, x, y - 8);
    });
  }
}

export default component(Chart);
