// The charts, the listing and the panels of the function that is open.

import { parametersOf, placeInAddress, rowsOfLine, setAddress } from "./address.js";
import { Chart } from "./chart.js";
import { around, find } from "./dom.js";
import { inspect } from "./inspector.js";
import { Listing } from "./listing.js";

/** @import { Place } from "./address.js" */
/** @import { FunctionData } from "./data.js" */

export class Detail {
  /**
   * @param {HTMLElement} node It has the function's markup.
   * @param {string} name That of the function in the address.
   * @param {FunctionData} data
   */
  constructor(node, name, data) {
    this.node = node;
    this.name = name;
    this.data = data;
    this.charts = data.charts.map((chart) => new Chart(data, chart, (row) => this.goTo({ row })));
    find(".charts", node).append(...this.charts.map((chart) => chart.node));
    this.listing = new Listing(find(".listing", node), data, {
      onChoose: (place, how) => this.choose(place, how),
      onScroll: (start, end) => {
        for (const chart of this.charts) chart.shade(start, end);
      },
    });
    node.onclick = (event) => this.click(event);
    this.layOut();
  }

  close() {
    this.node.onclick = null;
    this.listing.close();
  }

  layOut() {
    for (const chart of this.charts) chart.draw();
    this.listing.layOut();
  }

  /** Shows the place in the address, or else the first change, or else the peak. */
  followAddress() {
    const { changes, charts } = this.data;
    const place = placeInAddress(this.data);
    this.show(place ?? { row: changes[0]?.start ?? charts[0].sides[0].peakRow });
    this.listing.scrollToChosen();
    if (place) this.scrollToListing();
  }

  /** @param {Place} place It may be out of view. */
  goTo(place) {
    this.choose(place, "push");
    this.listing.scrollToChosen();
    this.scrollToListing();
  }

  scrollToListing() {
    this.listing.node.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Place} place
   * @param {"push" | "replace"} how
   */
  choose(place, how) {
    setAddress({ function: this.name, ...parametersOf(this.data, place) }, how);
    this.show(place);
  }

  /** @param {Place} place */
  show(place) {
    this.listing.choose(place);
    const inspector = this.node.querySelector(".inspector");
    inspector?.replaceChildren(...inspect(this.data, place));
    inspector?.scrollTo(0, 0);

    const { changes } = this.data;
    const index = changes.findIndex(({ start, end }) => start <= place.row && place.row < end);
    const position = `${index < 0 ? "–" : index + 1} of ${changes.length}`;
    this.node.querySelector(".position")?.replaceChildren(position);
  }

  /** @param {MouseEvent} event */
  click(event) {
    const { line, row, register, step } = around(event, "button")?.dataset ?? {};
    if (row) this.goTo({ row: Number(row), register });
    if (line) this.goTo({ row: rowsOfLine(this.data, 0, Number(line)).at(-1) ?? 0 });
    if (step) this.goToChange(Number(step));
  }

  /** @param {number} step 1 for the next change, -1 for the one before. They go round. */
  goToChange(step) {
    const { changes } = this.data;
    const { chosen } = this.listing;
    const change =
      step > 0
        ? (changes.find(({ start }) => start > chosen) ?? changes[0])
        : (changes.findLast(({ end }) => end <= chosen) ?? changes[changes.length - 1]);
    this.goTo({ row: change.start });
  }
}
