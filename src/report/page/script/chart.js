// Pressure along the listing, under the steps of occupancy.

import { greatest, lineOf } from "./data.js";
import { around, element, shape } from "./dom.js";

/** @import { ChartData, FunctionData } from "./data.js" */

/** The margins at the sides, and where the plot starts and ends from the top, in pixels. */
const PLOT = { left: 30, right: 84, top: 10, bottom: 148 };
const STEP_LABEL_HEIGHT = 11;

export class Chart {
  /**
   * @param {FunctionData} data
   * @param {ChartData} chart
   * @param {(row: number) => void} onChoose
   */
  constructor(data, chart, onChoose) {
    this.data = data;
    this.chart = chart;
    this.rowCount = data.sides[0].lines.length;
    // Two files may be highest at different moments of a row, so their sum is kept to its peak.
    this.curves = data.sides.map(({ lines, counts }, side) =>
      lines.map((_, row) => {
        const sum = chart.files.reduce((total, file) => total + counts[file][row], 0);
        return Math.min(sum, chart.sides[side].peak);
      }),
    );
    /** In pixels. */
    this.width = 1;
    /** The count at the top of the plot. */
    this.highest = 1;
    this.svg = shape("svg", { role: "img", "aria-label": `Live ${chart.title} along the listing` });
    this.inView = shape("rect", { class: "view", y: PLOT.top, height: PLOT.bottom - PLOT.top });

    const peaks = chart.sides.map((side) => side.peak).join(" → ");
    const allocated = chart.sides.map((side) => side.allocated).join(" → ");
    const legend = `peak ${peaks}, dashed: ${allocated} allocated`;
    const readout = element("span", "quiet", legend);
    const caption = element("figcaption", "", element("b", "", `Live ${chart.title}`), readout);
    this.node = element("figure", "panel chart", caption, this.svg);
    this.svg.onclick = (event) => onChoose(this.rowUnder(event));
    this.svg.onmouseleave = () => readout.replaceChildren(legend);
    this.svg.onmousemove = (event) => {
      const row = this.rowUnder(event);
      const counts = this.curves.map((curve) => curve[row]).join(" → ");
      readout.replaceChildren(`line ${lineOf(data, row)}: ${counts} live`);
    };
  }

  draw() {
    const { sides, steps } = this.chart;
    const most = greatest([1, ...sides.flatMap((side) => [side.allocated, side.peak])]);
    this.width = Math.max(this.svg.clientWidth - PLOT.left - PLOT.right, 1);
    this.highest = steps.find((step) => step.registers >= most)?.registers ?? most;

    const isChanged = new Array(this.rowCount).fill(0);
    for (const { start, end } of this.data.changes) isChanged.fill(1, start, end);
    this.svg.replaceChildren(
      ...this.axes(),
      ...this.steps(),
      this.strip("loops", this.data.loopDepths, (depth) => 2 * Math.min(depth, 3)),
      this.strip("changes", isChanged, () => 5),
      this.inView,
      ...sides.map((_, side) => this.curve(side)),
    );
  }

  /**
   * Shades the rows that the listing has in view.
   * @param {number} start
   * @param {number} end
   */
  shade(start, end) {
    this.inView.setAttribute("x", String(this.x(start)));
    this.inView.setAttribute("width", String(Math.max(this.x(end) - this.x(start), 2)));
  }

  /** @param {number} row */
  x(row) {
    return PLOT.left + (row / this.rowCount) * this.width;
  }

  /** @param {number} count */
  y(count) {
    return PLOT.bottom - (count / this.highest) * (PLOT.bottom - PLOT.top);
  }

  /**
   * The first row that a column of pixels stands for, and the one after its last.
   * @param {number} pixel
   */
  rowsIn(pixel) {
    const start = Math.floor((pixel * this.rowCount) / this.width);
    const end = Math.floor(((pixel + 1) * this.rowCount) / this.width);
    return { start, end: Math.max(end, start + 1) };
  }

  /**
   * For each column of pixels, the greatest value of its rows.
   * @param {number[]} byRow
   */
  byPixel(byRow) {
    return Array.from({ length: this.width }, (_, pixel) => {
      const { start, end } = this.rowsIn(pixel);
      return greatest(byRow.slice(start, end));
    });
  }

  /**
   * That of a peak's dot, or else the one with the most pressure in that column of pixels.
   * @param {MouseEvent} event
   */
  rowUnder(event) {
    const dot = around(event, ".peak");
    if (dot) return Number(dot.dataset.row);
    const pixel = Math.floor(event.clientX - this.svg.getBoundingClientRect().left - PLOT.left);
    const { start, end } = this.rowsIn(Math.min(Math.max(pixel, 0), this.width - 1));
    const counts = this.curves[this.curves.length - 1].slice(start, end);
    return start + counts.indexOf(greatest(counts));
  }

  /**
   * A line across the plot.
   * @param {string} className
   * @param {number} count
   */
  level(className, count) {
    const y = this.y(count);
    const right = PLOT.left + this.width;
    return shape("line", { class: className, x1: PLOT.left, x2: right, y1: y, y2: y });
  }

  axes() {
    const counts = [...new Set([0, Math.round(this.highest / 2), this.highest])];
    const y = PLOT.bottom + 19;
    const lastLine = lineOf(this.data, this.rowCount - 1);
    return [
      this.level("axis", 0),
      ...counts.map((count) =>
        shape("text", { class: "end", x: PLOT.left - 6, y: this.y(count) + 4 }, String(count)),
      ),
      shape("text", { x: PLOT.left, y }, `line ${lineOf(this.data, 0)}`),
      shape("text", { class: "end", x: PLOT.left + this.width, y }, String(lastLine)),
    ];
  }

  /** From the top down. A step has a label if there is room under the last one. */
  steps() {
    const nodes = [];
    let labelledAt = -Infinity;
    for (const { registers, waves } of this.chart.steps.toReversed()) {
      if (registers > this.highest) continue;
      nodes.push(this.level("step", registers));
      if (this.y(registers) < labelledAt + STEP_LABEL_HEIGHT) continue;
      labelledAt = this.y(registers);
      const label = `${registers}: ${waves} ${waves === 1 ? "wave" : "waves"}`;
      nodes.push(shape("text", { x: PLOT.left + this.width + 6, y: labelledAt + 4 }, label));
    }
    return nodes;
  }

  /** @param {number} side */
  curve(side) {
    const { allocated, peak, peakRow } = this.chart.sides[side];
    const heights = this.byPixel(this.curves[side]).map((count) => this.y(count));
    const line = `M${PLOT.left} ${heights[0]}${heights.map((y) => `V${y}h1`).join("")}`;
    const isLast = side === this.curves.length - 1;
    const dot = { cx: this.x(peakRow + 0.5), cy: this.y(peak), r: 4, "data-row": peakRow };
    return shape(
      "g",
      { class: isLast ? "after" : "before" },
      isLast ? shape("path", { class: "area", d: `${line}V${PLOT.bottom}H${PLOT.left}` }) : "",
      this.level("allocated", allocated),
      shape("path", { class: "curve", d: line }),
      shape("circle", { class: "peak", ...dot }),
    );
  }

  /**
   * Marks under the axis, for the rows whose value is not 0.
   * @param {string} name
   * @param {number[]} byRow
   * @param {(value: number) => number} lengthOf
   */
  strip(name, byRow, lengthOf) {
    const marks = this.byPixel(byRow).map((value, pixel) =>
      value > 0 ? `M${PLOT.left + pixel + 0.5} ${PLOT.bottom + 2}v${lengthOf(value)}` : "",
    );
    const d = marks.join("");
    const label = shape("text", { x: PLOT.left + this.width + 6, y: PLOT.bottom + 9 }, name);
    return shape("g", { class: name }, shape("path", { d }), d === "" ? "" : label);
  }
}
