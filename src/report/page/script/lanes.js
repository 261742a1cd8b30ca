// The lanes beside a listing: for each register, where it is live, read and written.

import { countBelow } from "./data.js";
import { element, shape } from "./dom.js";

/** @import { Lane } from "./data.js" */

// In pixels.
const NARROWEST_LANE = 3;
const WIDEST_LANE = 10;
const LANE_LABEL_WIDTH = 32;
const MARK_HEIGHT = 8;

export class Lanes {
  /** @param {Lane[]} lanes */
  constructor(lanes) {
    this.lanes = lanes;
    this.laneWidth = WIDEST_LANE;
    this.highlight = element("div", "chosen-lane");
  }

  get width() {
    return this.lanes.length * this.laneWidth;
  }

  /** @param {number} room In pixels. Too many lanes overflow it. */
  fit(room) {
    const width = Math.floor(room / this.lanes.length);
    this.laneWidth = Math.min(Math.max(width, NARROWEST_LANE), WIDEST_LANE);
  }

  /** @param {number} x From the left of the first lane. */
  nameAt(x) {
    return this.lanes[Math.floor(x / this.laneWidth)]?.name;
  }

  /** @param {string | undefined} name */
  choose(name) {
    const index = this.lanes.findIndex((lane) => lane.name === name);
    this.highlight.hidden = index < 0;
    this.highlight.style.setProperty("--lane", String(index));
  }

  /** For the first lane of each file, and for round numbers where there is room. */
  labels() {
    const every = 2 ** Math.ceil(Math.log2(LANE_LABEL_WIDTH / this.laneWidth));
    const labels = [];
    let lastLabelled = -Infinity;
    for (const [index, { name }] of this.lanes.entries()) {
      const startsFile = this.lanes[index - 1]?.name[0] !== name[0];
      const isRound = Number(name.slice(1)) % every === 0;
      const hasRoom =
        index - lastLabelled >= every && this.lanes[index + every - 1]?.name[0] === name[0];
      if (!startsFile && !(isRound && hasRoom)) continue;
      const label = element("span", "lane-label", name);
      label.style.setProperty("--lane", String(index));
      labels.push(label);
      lastLabelled = index;
    }
    return labels;
  }

  /**
   * The picture for some rows.
   * @param {number} start The first of them.
   * @param {number[]} tops The top of each in pixels, and then the bottom of the last.
   */
  draw(start, tops) {
    const end = start + tops.length - 1;
    /** @param {number} moment */
    const yOf = (moment) => {
      const inside = Math.min(Math.max(moment, 2 * start), 2 * end) - 2 * start;
      return tops[inside >> 1] + (inside % 2) * (MARK_HEIGHT + 1);
    };
    /** @param {number[]} rows */
    const among = (rows) => rows.slice(countBelow(rows, start), countBelow(rows, end));

    const paths = { live: "", reads: "", writes: "" };
    for (const [index, { edges, reads, writes }] of this.lanes.entries()) {
      const x = (index + 0.5) * this.laneWidth;
      // Ranges start at the even edges.
      for (let edge = countBelow(edges, 2 * start) & ~1; edges[edge] < 2 * end; edge += 2) {
        paths.live += `M${x} ${yOf(edges[edge])}V${yOf(edges[edge + 1])}`;
      }
      for (const row of among(reads)) paths.reads += `M${x} ${yOf(2 * row) + 1}v${MARK_HEIGHT}`;
      for (const row of among(writes)) paths.writes += `M${x} ${yOf(2 * row + 1)}v${MARK_HEIGHT}`;
    }
    const size = { width: this.width, height: tops[tops.length - 1] };
    return shape(
      "svg",
      { class: "lanes", ...size, "stroke-width": this.laneWidth - 1 },
      ...Object.entries(paths).map(([name, d]) => shape("path", { class: name, d })),
    );
  }
}
