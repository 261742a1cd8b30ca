// The listing, with one side or two.
//
// The text of every row is always in the page, so that the browser can search it and copy it. Rows
// are in chunks, which the browser lays out only near the view, and only those chunks have their
// line numbers, counts and lanes.

import { countBelow, FILE_LETTERS, greatest, stackOf, withoutFolder } from "./data.js";
import { around, element } from "./dom.js";
import { Lanes } from "./lanes.js";

/** @import { Place } from "./address.js" */
/** @import { FunctionData, Side } from "./data.js" */

const CHUNK_ROWS = 100;
/** The part of the listing's width that lanes take, unless there are too many or too few. */
const LANES_SHARE = 0.4;
/** The part of its height that is above a row that is gone to. */
const SHARE_ABOVE = 0.3;

export class Listing {
  /**
   * @param {HTMLElement} node
   * @param {FunctionData} data
   * @param {object} listeners
   * @param {(place: Place, how: "push" | "replace") => void} listeners.onChoose
   * @param {(start: number, end: number) => void} listeners.onScroll With the rows in view.
   */
  constructor(node, data, { onChoose, onScroll }) {
    this.node = node;
    this.data = data;
    this.onScroll = onScroll;
    this.lanes = new Lanes(data.lanes);
    this.peaks = data.sides.map((side) => side.counts.map(greatest));
    this.rows = makeRows(data);
    this.chosen = 0;
    /** @type {HTMLElement[]} */
    this.chunks = [];
    this.nearView = new IntersectionObserver((changes) => this.follow(changes), {
      root: node,
      rootMargin: "50% 0px",
    });
    for (let start = 0; start < this.rows.length; start += CHUNK_ROWS) {
      const chunk = element("div", "chunk", ...this.rows.slice(start, start + CHUNK_ROWS));
      chunk.dataset.start = String(start);
      chunk.style.setProperty("--rows", String(chunk.childElementCount));
      this.chunks.push(chunk);
      this.nearView.observe(chunk);
    }
    this.ruler = element("div", "row ruler");
    this.sheet = element("div", "sheet", this.ruler, ...this.chunks, this.lanes.highlight);
    this.sheet.classList.toggle("two-sided", data.sides.length === 2);
    this.sheet.style.setProperty("--files", String(data.files.length));
    node.append(this.sheet);

    node.onscroll = () => this.reportScroll();
    node.onkeydown = (event) => this.press(event, onChoose);
    node.onclick = (event) => {
      const place = this.placeUnder(event);
      if (place) onChoose(place, "push");
    };
    node.onmousemove = (event) => {
      node.title = this.placeUnder(event)?.register ?? "";
    };
    // The style sheet keeps a selection to the side that it starts in.
    node.onmousedown = (event) => {
      node.dataset.selecting = around(event, ".side-0") ? "0" : String(data.sides.length - 1);
    };
  }

  close() {
    this.nearView.disconnect();
  }

  layOut() {
    this.lanes.fit(this.node.clientWidth * LANES_SHARE);
    this.sheet.style.setProperty("--lane-width", `${this.lanes.laneWidth}px`);
    this.sheet.style.setProperty("--lanes", String(this.data.lanes.length));
    this.ruler.replaceChildren(...this.headings(), ...this.lanes.labels());
    for (const chunk of this.chunks.filter((it) => it.classList.contains("decorated"))) {
      this.strip(chunk);
      this.decorate(chunk);
    }
    this.reportScroll();
  }

  /** @param {Place} place */
  choose({ row, register }) {
    this.rows[this.chosen].classList.remove("chosen");
    this.rows[row].classList.add("chosen");
    this.chosen = row;
    this.lanes.choose(register);
  }

  /** Brings the chosen row into the listing's view, with a few rows above it and more below. */
  scrollToChosen() {
    // Long rows wrap, so a chunk has its true height only once it is laid out.
    const index = Math.floor(this.chosen / CHUNK_ROWS);
    for (const chunk of this.chunks.slice(Math.max(index - 1, 0), index + 2)) this.decorate(chunk);
    const top = this.chunks[index].offsetTop + this.rows[this.chosen].offsetTop;
    this.node.scrollTop = top - this.node.clientHeight * SHARE_ABOVE;
  }

  /**
   * The place of a line number or a lane that is under the pointer.
   * @param {MouseEvent} event
   * @returns {Place | undefined}
   */
  placeUnder(event) {
    const chunk = around(event, ".chunk");
    const target = around(event, ".gutter, .lanes");
    if (!chunk || !target) return undefined;
    const start = Number(chunk.dataset.start);
    const rows = this.rows.slice(start, start + CHUNK_ROWS);
    const above = rows.findLastIndex((row) => row.getBoundingClientRect().top <= event.clientY);
    const row = start + Math.max(above, 0);
    if (target.classList.contains("gutter")) return { row };
    return {
      row,
      register: this.lanes.nameAt(event.clientX - target.getBoundingClientRect().left),
    };
  }

  /**
   * @param {KeyboardEvent} event
   * @param {(place: Place, how: "push" | "replace") => void} onChoose
   */
  press(event, onChoose) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step && this.rows[this.chosen + step]) {
      event.preventDefault();
      onChoose({ row: this.chosen + step }, "replace");
      this.rows[this.chosen].scrollIntoView({ block: "nearest" });
    } else if (event.key === "a" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      this.node.dataset.selecting ??= String(this.data.sides.length - 1);
      getSelection()?.selectAllChildren(this.sheet);
    }
  }

  reportScroll() {
    const { scrollTop, clientHeight } = this.node;
    /** @param {number} y */
    const rowAt = (y) => {
      const chunk = this.chunks.findLast((it) => it.offsetTop <= y) ?? this.chunks[0];
      const start = Number(chunk.dataset.start);
      const share = Math.min(Math.max((y - chunk.offsetTop) / chunk.offsetHeight, 0), 1);
      return start + share * Math.min(CHUNK_ROWS, this.rows.length - start);
    };
    this.onScroll(rowAt(scrollTop), rowAt(scrollTop + clientHeight));
  }

  /** @param {IntersectionObserverEntry[]} changes */
  follow(changes) {
    for (const { target, isIntersecting } of changes) {
      const chunk = /** @type {HTMLElement} */ (target);
      if (isIntersecting) this.decorate(chunk);
      else this.strip(chunk);
    }
  }

  /** @param {HTMLElement} chunk Its text nodes stay, and with them any selection or match. */
  decorate(chunk) {
    if (chunk.classList.contains("decorated")) return;
    chunk.classList.add("decorated");
    const start = Number(chunk.dataset.start);
    const rows = this.rows.slice(start, start + CHUNK_ROWS);
    for (const [offset, node] of rows.entries()) {
      for (const [side, text] of [...node.children].entries()) {
        text.before(this.gutter(side, start + offset));
      }
      node.append(...this.sourceLabel(start + offset));
    }
    if (this.data.lanes.length > 0) {
      const tops = [...rows.map((node) => node.offsetTop), chunk.offsetHeight];
      chunk.append(this.lanes.draw(start, tops));
    }
  }

  /** @param {HTMLElement} chunk */
  strip(chunk) {
    if (!chunk.classList.contains("decorated")) return;
    chunk.classList.remove("decorated");
    for (const node of chunk.querySelectorAll(".gutter, .source, .lanes")) node.remove();
  }

  headings() {
    const gutters = this.data.sides.map((_, side) => {
      const files = this.data.files.map((file) => element("span", "count", FILE_LETTERS[file]));
      return element("span", `gutter side-${side}`, element("span", "line", "line"), ...files);
    });
    if (this.data.lanes.length === 0) return gutters;
    const key = [element("span", "writes", "■ written"), "  ", element("span", "reads", "■ read")];
    return [...gutters, element("span", "source", ...key)];
  }

  /**
   * The line number, the count of each file, and a bar for each loop.
   * @param {number} side
   * @param {number} row
   */
  gutter(side, row) {
    const { lines, counts } = this.data.sides[side];
    const gutter = element("span", `gutter side-${side}`);
    if (lines[row] === 0) return gutter;
    gutter.append(element("span", "line", String(lines[row])));
    for (const file of this.data.files) {
      const count = counts[file][row];
      const isPeak = count > 0 && count === this.peaks[side][file];
      gutter.append(element("span", isPeak ? "count top" : "count", String(count)));
    }
    const bars = element("span", "depth");
    bars.style.setProperty("--depth", String(this.data.loopDepths[row] ?? 0));
    gutter.append(bars);
    return gutter;
  }

  /** @param {number} row It has a label only if its source is not that of the row above. */
  sourceLabel(row) {
    const { sources, sides } = this.data;
    if (sources.rows[countBelow(sources.rows, row)] !== row) return [];
    const stack = stackOf(sources, row);
    const label = element("span", "source", element("small", "", withoutFolder(stack[0])));
    label.title = stack.join("\ninlined at ");
    label.style.setProperty("--characters", String(sides[0].texts[row].length));
    return [label];
  }
}

/** @param {FunctionData} data */
function makeRows({ sides, changes, renamed }) {
  const rows = sides[0].lines.map((_, row) =>
    element("div", "row", ...sides.map((side, index) => makeText(side, index, row))),
  );
  for (const { start, end } of changes) {
    for (const row of rows.slice(start, end)) row.classList.add("changed");
  }
  for (const row of renamed) rows[row].classList.add("renamed");
  return rows;
}

/**
 * @param {Side} side
 * @param {number} index That of the side.
 * @param {number} row
 */
function makeText({ texts, highlights }, index, row) {
  const text = texts[row];
  const node = element("code", `text side-${index}${text.endsWith(":") ? " label" : ""}`);
  let done = 0;
  for (const { start, end } of highlights[row] ?? []) {
    node.append(text.slice(done, start), element("mark", "", text.slice(start, end)));
    done = end;
  }
  if (done < text.length) node.append(text.slice(done));
  return node;
}
