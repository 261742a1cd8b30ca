// @ts-check
// Draws the chosen function. Text of the user's reaches the page only escaped, or as text nodes.

/**
 * @typedef {[line: number, text: string, pressure: number[], highlights: [number, number][], source: string]} Line
 * @typedef {[style: string, loopDepth: number, sides: (Line | null)[]]} Row
 * @typedef {{ name: string, edges: number[], reads: number[], writes: number[] }} Lane
 * @typedef {{ registers: number, waves: number }} Step
 * @typedef {{ title: string, files: number[], allocated: number[], steps: Step[] }} ChartData
 * @typedef {{ charts: ChartData[], columns: number[], rows: Row[], lanes: Lane[] }} View
 */

const ROW_HEIGHT = 18;
const PLOT = { left: 30, right: 84, top: 10, bottom: 148 };

/** @type {(selector: string, root?: ParentNode) => HTMLElement} */
const find = (selector, root = document) => /** @type {HTMLElement} */ (root.querySelector(selector));

/** @type {(event: Event, selector: string) => HTMLElement | null} */
const hit = (event, selector) => /** @type {Element} */ (event.target).closest(selector);

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @type {(values: number[]) => number} */
const greatest = (values) => values.reduce((one, other) => Math.max(one, other), 0);

/** @type {(ascending: number[], value: number) => number} How many are below the value. */
function rank(ascending, value) {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Pressure along the listing, under the steps of occupancy. */
class Chart {
  /** @param {ChartData} data @param {Row[]} rows @param {(row: number) => void} goTo */
  constructor(data, rows, goTo) {
    this.data = data;
    this.rows = rows;
    this.curves = data.allocated.map((_, side) => {
      let last = 0;
      return rows.map(([, , sides]) => {
        const line = sides[side];
        if (line) last = data.files.reduce((sum, file) => sum + line[2][file], 0);
        return last;
      });
    });
    this.width = 1;
    this.svg = shape("svg", { role: "img", "aria-label": `Live ${data.title} along the listing` });
    this.view = shape("rect", { class: "view", y: PLOT.top, height: PLOT.bottom - PLOT.top });
    const legend = `peak ${this.curves.map(greatest).join(" → ")}, dashed: ${data.allocated.join(" → ")} allocated`;
    const readout = element("span", "quiet", legend);
    const caption = element("figcaption", "", element("b", "", `Live ${data.title}`), readout);
    this.node = element("figure", "panel chart", caption, this.svg);
    this.svg.onclick = (event) => goTo(this.rowAt(event));
    this.svg.onmouseleave = () => readout.replaceChildren(legend);
    this.svg.onmousemove = (event) => {
      const row = this.rowAt(event);
      readout.replaceChildren(`line ${this.lineOf(row)}: ${this.curves.map((curve) => curve[row]).join(" → ")} live`);
    };
  }

  /** @param {number} row */
  lineOf(row) {
    return this.rows[row][2].findLast(Boolean)?.[0] ?? 0;
  }

  /** @param {number} row */
  x(row) {
    return PLOT.left + (row / this.rows.length) * this.width;
  }

  /** @param {number} pixel @returns {[number, number]} The rows that a column of pixels stands for. */
  rowsIn(pixel) {
    const [from, to] = [pixel, pixel + 1].map((edge) => Math.floor((edge * this.rows.length) / this.width));
    return [from, Math.max(to, from + 1)];
  }

  /** @param {MouseEvent} event The row under the pointer that has the most pressure, as the curve shows it. */
  rowAt(event) {
    const pixel = Math.floor(event.clientX - this.svg.getBoundingClientRect().left - PLOT.left);
    const [from, to] = this.rowsIn(Math.min(Math.max(pixel, 0), this.width - 1));
    const counts = this.curves[this.curves.length - 1].slice(from, to);
    return from + counts.indexOf(greatest(counts));
  }

  draw() {
    const { allocated, steps } = this.data;
    this.width = Math.max(this.svg.clientWidth - PLOT.left - PLOT.right, 1);
    const most = greatest([1, ...allocated, ...this.curves.map(greatest)]);
    const top = steps.find((step) => step.registers >= most)?.registers ?? most;
    const y = (/** @type {number} */ count) => PLOT.bottom - (count / top) * (PLOT.bottom - PLOT.top);
    const sides = this.curves.flatMap((curve, side) => this.curve(curve, side, y));
    this.svg.replaceChildren(...this.axes(top, y), ...sides, ...this.strips(), this.view);
  }

  /** @param {string} style @param {number} y */
  rule(style, y) {
    return shape("line", { class: style, x1: PLOT.left, x2: PLOT.left + this.width, y1: y, y2: y });
  }

  /** @param {number} top @param {(count: number) => number} y */
  axes(top, y) {
    const right = PLOT.left + this.width;
    const nodes = [this.rule("axis", PLOT.bottom)];
    for (const count of new Set([0, Math.round(top / 2), top])) {
      nodes.push(shape("text", { class: "end", x: PLOT.left - 6, y: y(count) + 4 }, String(count)));
    }
    nodes.push(shape("text", { x: PLOT.left, y: PLOT.bottom + 19 }, `line ${this.lineOf(0)}`));
    nodes.push(shape("text", { class: "end", x: right, y: PLOT.bottom + 19 }, `${this.lineOf(this.rows.length - 1)}`));
    let labelled = -Infinity;
    for (const { registers, waves } of this.data.steps.filter((step) => step.registers <= top).reverse()) {
      nodes.push(this.rule("step", y(registers)));
      if (y(registers) < labelled + 11) continue;
      labelled = y(registers);
      nodes.push(shape("text", { x: right + 6, y: labelled + 4 }, `${registers}: ${waves} wave${waves > 1 ? "s" : ""}`));
    }
    return nodes;
  }

  /** @param {number[]} counts @param {number} side @param {(count: number) => number} y */
  curve(counts, side, y) {
    const heights = Array.from({ length: this.width }, (_, pixel) => y(greatest(counts.slice(...this.rowsIn(pixel)))));
    const line = `M${PLOT.left} ${heights[0]}${heights.map((height) => `V${height}h1`).join("")}`;
    const peak = greatest(counts);
    const isLast = side === this.curves.length - 1;
    return shape(
      "g",
      { class: isLast ? "after" : "before" },
      isLast ? shape("path", { class: "area", d: `${line}V${PLOT.bottom}H${PLOT.left}` }) : "",
      this.rule("allocated", y(this.data.allocated[side])),
      shape("path", { class: "curve", d: line }),
      shape("circle", { class: "peak", cx: this.x(counts.indexOf(peak) + 0.5), cy: y(peak), r: 4 }),
    );
  }

  /** Loops and changes, under the axis. */
  strips() {
    /** @type {(style: string, height: (row: Row) => number) => SVGElement} */
    const strip = (style, height) => {
      const marks = Array.from({ length: this.width }, (_, pixel) => {
        const length = greatest(this.rows.slice(...this.rowsIn(pixel)).map(height));
        return length ? `M${PLOT.left + pixel + 0.5} ${PLOT.bottom + 2}v${length}` : "";
      });
      const d = marks.join("");
      const name = shape("text", { x: PLOT.left + this.width + 6, y: PLOT.bottom + 9 }, d && style);
      return shape("g", { class: style }, shape("path", { d }), name);
    };
    return [strip("loops", (row) => 2 * Math.min(row[1], 3)), strip("changes", (row) => (row[0] === "changed" ? 5 : 0))];
  }

  /** @param {number} from @param {number} to The rows that the listing has in view. */
  mark(from, to) {
    this.view.setAttribute("x", String(this.x(from)));
    this.view.setAttribute("width", String(Math.max(this.x(to) - this.x(from), 2)));
  }
}

/** The lines in view, with a lane for each register. */
class Listing {
  /** @param {HTMLElement} node @param {View} view @param {Chart[]} charts */
  constructor(node, view, charts) {
    this.node = node;
    this.view = view;
    this.charts = charts;
    this.chosen = 0;
    this.laneWidth = 0;
    this.peaks = view.rows[0][2].map((_, side) =>
      [0, 1, 2].map((file) => greatest(view.rows.map((row) => row[2][side]?.[2][file] ?? 0))),
    );
    this.ruler = element("div", "row ruler");
    this.window = element("div", "window");
    this.sheet = element("div", view.lanes.length ? "sheet laned" : "sheet", this.ruler, this.window);
    this.sheet.style.height = `${(view.rows.length + 1) * ROW_HEIGHT}px`;
    node.append(this.sheet);
    node.onscroll = () => this.draw();
  }

  layOut() {
    const { lanes, columns } = this.view;
    const room = this.node.clientWidth;
    this.laneWidth = Math.min(Math.max(Math.floor((room * 0.45) / lanes.length), 2), 10);
    const textWidth = Math.max(room - lanes.length * this.laneWidth, 560);
    this.sheet.style.setProperty("--text-width", `${textWidth}px`);
    if (lanes.length) this.sheet.style.width = `${textWidth + lanes.length * this.laneWidth}px`;
    const key = [element("span", "writes", "■ written "), element("span", "reads", " ■ read  ")];
    const headings = this.peaks.map(() => {
      const counts = columns.map((file) => element("span", "live", "sva"[file]));
      return element("div", "side", element("span", "line", "line"), ...counts, element("span", "source"));
    });
    if (lanes.length) headings[0].append(...key);
    this.ruler.replaceChildren(...headings);
    const every = 2 ** Math.ceil(Math.log2(32 / this.laneWidth));
    lanes.forEach(({ name }, at) => {
      const inFile = (/** @type {number} */ other) => lanes[other]?.name[0] === name[0];
      if (inFile(at - 1) && (Number(name.slice(1)) % every || !inFile(at + every - 1) || !inFile(at - every))) return;
      const label = element("span", "lane", name);
      label.style.left = `${textWidth + at * this.laneWidth}px`;
      this.ruler.append(label);
    });
    this.draw();
  }

  draw() {
    const { rows, lanes } = this.view;
    const from = Math.floor(this.node.scrollTop / ROW_HEIGHT);
    const to = Math.min(from + Math.ceil(this.node.clientHeight / ROW_HEIGHT), rows.length);
    this.window.style.top = `${(from + 1) * ROW_HEIGHT}px`;
    const lines = rows.slice(from, to).map(([style, depth, sides], at) => {
      const halves = sides.map((line, side) => element("div", "side", ...(line ? this.cells(line, side, depth) : [])));
      return element("div", `row ${style}${from + at === this.chosen ? " chosen" : ""}`, ...halves);
    });
    const size = { class: "lanes", width: lanes.length * this.laneWidth, height: (to - from) * ROW_HEIGHT };
    this.window.replaceChildren(...lines, shape("svg", size, ...lanes.map((lane, at) => this.lane(lane, at, from, to))));
    for (const chart of this.charts) chart.mark(from, to);
  }

  /** @param {Line} line @param {number} side @param {number} depth */
  cells([number, text, pressure, highlights, source], side, depth) {
    const code = Object.assign(element("span", text.endsWith(":") ? "text label" : "text"), { title: text });
    // Highlights count bytes.
    const bytes = new TextEncoder().encode(text);
    const part = (/** @type {number} */ from, to = bytes.length) => new TextDecoder().decode(bytes.subarray(from, to));
    let done = 0;
    for (const [start, end] of highlights) {
      code.append(part(done, start), element("mark", "", part(start, end)));
      done = end;
    }
    code.append(part(done));
    const counts = this.view.columns.map((file) => {
      const isPeak = pressure[file] > 0 && pressure[file] === this.peaks[side][file];
      return element("span", isPeak ? "live top" : "live", String(pressure[file]));
    });
    const bars = element("span", "depth");
    bars.style.setProperty("--depth", String(depth));
    return [element("span", "line", String(number)), ...counts, bars, code, element("span", "source", source)];
  }

  /** @param {Lane} lane @param {number} at @param {number} from @param {number} to */
  lane({ name, edges, reads, writes }, at, from, to) {
    const x = (at + 0.5) * this.laneWidth;
    const y = (/** @type {number} */ row) => (Math.min(Math.max(row, from), to) - from) * ROW_HEIGHT;
    let live = "";
    for (let edge = rank(edges, from) & ~1; edges[edge] < to; edge += 2) {
      live += `M${x} ${y(edges[edge])}V${y(edges[edge + 1])}`;
    }
    /** @type {(style: string, rows: number[], offset: number) => SVGElement} */
    const marks = (style, rows, offset) => {
      const inView = rows.slice(rank(rows, from), rank(rows, to));
      return shape("path", { class: style, d: inView.map((row) => `M${x} ${y(row) + offset}v8`).join("") });
    };
    const paths = [shape("path", { class: "live", d: live }), marks("reads", reads, 1), marks("writes", writes, 9)];
    return shape("g", { "stroke-width": Math.max(this.laneWidth - 1, 2) }, shape("title", {}, name), ...paths);
  }

  /** @param {number} row */
  goTo(row) {
    this.chosen = row;
    this.node.scrollTop = row * ROW_HEIGHT - Math.min(this.node.clientHeight / 3, 8 * ROW_HEIGHT);
    this.draw();
  }

  /** @param {number} step 1 for the next run of changes, -1 for the one before. */
  goToChange(step) {
    const isChanged = (/** @type {number} */ row) => this.view.rows[row]?.[0] === "changed";
    for (let row = this.chosen + step; row >= 0 && row < this.view.rows.length; row += step) {
      if (isChanged(row) && !isChanged(row - 1)) return this.goTo(row);
    }
  }
}

const detail = find("#detail");
const summary = /** @type {HTMLTableElement} */ (find("#summary"));
const entries = [...summary.tBodies[0].rows];
let redraw = () => {};

/** @param {View} view */
function showCode(view) {
  /** @param {number} row */
  const reveal = (row) => {
    listing.goTo(row);
    find(".row.chosen", detail).scrollIntoView({ block: "nearest", inline: "start" });
  };
  const charts = view.charts.map((data) => new Chart(data, view.rows, reveal));
  const listing = new Listing(find(".listing", detail), view, charts);
  find(".charts", detail).append(...charts.map((chart) => chart.node));
  redraw = () => {
    for (const chart of charts) chart.draw();
    listing.layOut();
  };
  redraw();
  const [curve] = charts[0].curves;
  const firstChange = view.rows.findIndex((row) => row[0] === "changed");
  listing.goTo(firstChange < 0 ? curve.indexOf(greatest(curve)) : firstChange);
  detail.onclick = (event) => {
    const { line, step } = hit(event, "button")?.dataset ?? {};
    if (line) reveal(view.rows.findLastIndex((row) => row[2][0]?.[0] === Number(line)));
    if (step) listing.goToChange(Number(step));
  };
}

/** @param {HTMLElement | null | undefined} entry */
function choose(entry) {
  if (!entry) return;
  summary.querySelector(".chosen")?.classList.remove("chosen");
  entry.classList.add("chosen");
  detail.innerHTML = find(`#function-${entry.dataset.id}`).textContent ?? "";
  redraw = () => {};
  /** @type {View | null} */
  const view = JSON.parse(detail.querySelector("script")?.textContent ?? "null");
  if (view?.rows.length) showCode(view);
}

/** @param {HTMLTableCellElement} heading Numbers sort downwards first, and text upwards. */
function sortBy(heading) {
  const isNumber = heading.classList.contains("number");
  const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
  summary.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.ariaSort = ascending ? "ascending" : "descending";
  const keyed = entries.map((entry) => {
    const cell = entry.cells[heading.cellIndex];
    return { entry, key: cell.dataset.key ?? cell.textContent ?? "" };
  });
  /** @type {(one: string, other: string) => number} */
  const compare = isNumber ? (one, other) => Number(one) - Number(other) : new Intl.Collator("en", { numeric: true }).compare;
  keyed.sort((one, other) => compare(one.key, other.key) * (ascending ? 1 : -1));
  summary.tBodies[0].replaceChildren();
  for (const { entry } of keyed) summary.tBodies[0].append(entry);
}

summary.onclick = (event) => {
  const heading = hit(event, "thead th");
  if (heading instanceof HTMLTableCellElement) sortBy(heading);
  choose(hit(event, "tbody tr"));
};
summary.onkeydown = (event) => {
  if (event.key === "Enter") choose(hit(event, "tbody tr"));
};
find("#filter").oninput = (event) => {
  const wanted = /** @type {HTMLInputElement} */ (event.target).value.toLowerCase();
  for (const entry of entries) {
    entry.hidden = ![...entry.cells].slice(0, 3).some((cell) => cell.textContent?.toLowerCase().includes(wanted));
  }
};
find("#theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
window.onresize = () => redraw();
choose(entries[0]);
summary.classList.add("ready");
