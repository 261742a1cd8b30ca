// The table of functions: sorting it, filtering it, and choosing from it.

import { around, find } from "./dom.js";

/** How many rows Page Up and Page Down move by. */
const PAGE_ROWS = 8;

export class Summary {
  /** @param {(entry: HTMLTableRowElement) => void} onOpen */
  constructor(onOpen) {
    this.table = /** @type {HTMLTableElement} */ (find("#summary"));
    this.body = this.table.tBodies[0];
    /** In their first order. */
    this.entries = [...this.body.rows];
    this.onOpen = onOpen;
    /** The one entry that Tab stops at. */
    this.current = this.entries[0];

    this.table.onclick = (event) => {
      const target = around(event, "thead th, tbody tr");
      if (target instanceof HTMLTableCellElement) this.sortBy(target);
      if (target instanceof HTMLTableRowElement) onOpen(target);
    };
    this.body.onkeydown = (event) => this.press(event);
    const filter = /** @type {HTMLInputElement} */ (find("#filter"));
    filter.oninput = () => this.filter(filter.value);
    filter.onkeydown = (event) => {
      const [first] = this.shown();
      if (!first || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") onOpen(first);
      this.focus(first);
    };
    this.table.classList.add("ready");
  }

  /** In their present order. */
  shown() {
    return [...this.body.rows].filter((entry) => !entry.hidden);
  }

  /** @param {HTMLTableRowElement} entry The one that is open. */
  mark(entry) {
    this.body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    entry.ariaCurrent = "true";
    this.setCurrent(entry);
    entry.scrollIntoView({ block: "nearest" });
  }

  /** @param {HTMLTableRowElement} entry */
  setCurrent(entry) {
    this.current.tabIndex = -1;
    this.current = entry;
    entry.tabIndex = 0;
  }

  /** @param {HTMLTableRowElement} entry */
  focus(entry) {
    this.setCurrent(entry);
    entry.focus({ preventScroll: true });
    entry.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Enter") this.onOpen(this.current);
    const shown = this.shown();
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -PAGE_ROWS,
      PageDown: PAGE_ROWS,
      Home: -shown.length,
      End: shown.length,
    }[event.key];
    if (!step) return;
    event.preventDefault();
    const index = shown.indexOf(this.current) + step;
    this.focus(shown[Math.min(Math.max(index, 0), shown.length - 1)]);
  }

  /** @param {string} query Each of its words must be somewhere in an entry. */
  filter(query) {
    const words = query.match(/\S+/g) ?? [];
    const tests = words.map(testFor);
    for (const entry of this.entries) entry.hidden = !tests.every((matches) => matches(entry));
    const shown = this.shown();
    const count = shown.length === 0 ? "no match" : `${shown.length} of ${this.entries.length}`;
    find("#matches").textContent = words.length > 0 ? count : "";
    if (shown.length > 0 && this.current.hidden) this.setCurrent(shown[0]);
    find(".summary").scrollTop = 0;
  }

  /** @param {HTMLTableCellElement} heading Numbers sort downwards first, and text upwards. */
  sortBy(heading) {
    const isNumber = heading.classList.contains("number");
    const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
    this.table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.ariaSort = isAscending ? "ascending" : "descending";

    const collator = new Intl.Collator("en", { numeric: true });
    /** @type {(one: string, other: string) => number} */
    const compare = isNumber ? (one, other) => Number(one) - Number(other) : collator.compare;
    const keyed = this.entries.map((entry) => {
      const cell = entry.cells[heading.cellIndex];
      return { entry, key: cell.dataset.key ?? cell.textContent };
    });
    keyed.sort((one, other) => compare(one.key, other.key) * (isAscending ? 1 : -1));
    this.body.replaceChildren();
    for (const { entry } of keyed) this.body.append(entry);
    const [first] = this.shown();
    if (first) this.setCurrent(first);
    find(".summary").scrollTop = 0;
  }
}

/**
 * Whether a word of the filter, with `*` and `?` as in a glob, is in an entry's names or in one of
 * its cells of text. Only a word with a `/` is looked for in the file's whole path.
 * @param {string} word
 * @returns {(entry: HTMLTableRowElement) => boolean}
 */
function testFor(word) {
  const escaped = word.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  const pattern = new RegExp(escaped.replace(/\*+/g, ".*").replaceAll("?", "."), "i");
  return (entry) => {
    const texts = [...entry.querySelectorAll("td:not(.number)")].map((cell) => cell.textContent);
    texts.push(find(".name", entry).title);
    if (word.includes("/")) texts.push(find(".file", entry).title);
    return texts.some((text) => pattern.test(text));
  };
}
