// What is live at a row, and where each value comes from.
//
// There are two moments for each row: `2 * row` just before it, and the next just after it.

import { countBelow, FILE_LETTERS, lineOf, stackOf, withoutFolder } from "./data.js";
import { element } from "./dom.js";

/** @import { Place } from "./address.js" */
/** @import { FunctionData, Lane } from "./data.js" */

/** Stands among rows for what a register holds when the function starts. */
const ENTRY = -1;
/** The most origins that are listed for one value. */
const LISTED_ORIGINS = 8;

/**
 * @param {FunctionData} data
 * @param {Place} place
 */
export function inspect(data, { row, register }) {
  const nodes = [element("h3", "", `Live at line ${lineOf(data, row)}`)];
  const stack = stackOf(data.sources, row);
  if (stack.length > 0) nodes.push(element("p", "quiet", stack.map(withoutFolder).join(" < ")));
  const chosen = data.lanes.find((lane) => lane.name === register);
  if (chosen) nodes.push(describeLane(data, chosen, row));

  const table = element("table", "");
  // Vector registers first, as they are the ones that most often cost a wave.
  for (const file of [1, 2, 0].filter((it) => data.files.includes(it))) {
    table.append(...describeFile(data, file, row));
  }
  return [...nodes, table];
}

/**
 * @param {FunctionData} data
 * @param {Lane} lane
 * @param {number} row
 */
function describeLane(data, lane, row) {
  const name = element("b", "name", lane.name);
  const moment = [2 * row + 1, 2 * row].find((it) => isLive(lane, it));
  if (moment === undefined) return element("p", "chosen-value", name, " is not live here");
  const origins = originLinks(data, originsOf(data, lane, moment), lane.name);
  return element("p", "chosen-value", name, " comes from", ...origins);
}

/**
 * A heading, and a row for each run of registers that have the same origins.
 * @param {FunctionData} data
 * @param {number} file
 * @param {number} row
 */
function describeFile(data, file, row) {
  const letter = FILE_LETTERS[file];
  const lanes = data.lanes.filter((lane) => lane.name[0] === letter);
  // A row's count is that of its fuller moment.
  const before = lanes.filter((lane) => isLive(lane, 2 * row));
  const after = lanes.filter((lane) => isLive(lane, 2 * row + 1));
  const [live, moment] = before.length > after.length ? [before, 2 * row] : [after, 2 * row + 1];

  /** @type {{ first: number, last: number, origins: number[] }[]} */
  const tuples = [];
  for (const lane of live) {
    const number = Number(lane.name.slice(1));
    const origins = originsOf(data, lane, moment);
    const tuple = tuples.at(-1);
    if (tuple?.last === number - 1 && String(tuple.origins) === String(origins)) tuple.last++;
    else tuples.push({ first: number, last: number, origins });
  }
  const noun = `${letter.toUpperCase()}GPR${live.length === 1 ? "" : "s"}`;
  const count = element("th", "", `${live.length} ${noun}`);
  const heading = element("tr", "", count, element("th", "", live.length > 0 ? "From" : ""));
  const rows = tuples.map(({ first, last, origins }) => {
    const name = first === last ? `${letter}${first}` : `${letter}[${first}:${last}]`;
    const links = originLinks(data, origins, `${letter}${first}`);
    return element("tr", "", element("td", "name", name), element("td", "", ...links));
  });
  return [heading, ...rows];
}

/**
 * Each with its line of the source, or else its instruction.
 * @param {FunctionData} data
 * @param {number[]} origins
 * @param {string} register
 */
function originLinks(data, origins, register) {
  const links = origins.slice(0, LISTED_ORIGINS).map((row) => {
    if (row === ENTRY) return element("span", "origin", "entry");
    const link = element("button", "link", String(lineOf(data, row)));
    Object.assign(link.dataset, { row, register });
    const [text, stack] = [data.sides[0].texts[row], stackOf(data.sources, row)];
    const note = element("span", "quiet", ` ${stack.length > 0 ? withoutFolder(stack[0]) : text}`);
    const origin = element("span", "origin", link, note);
    origin.title = [text, ...stack].join("\n");
    return origin;
  });
  const unlisted = origins.length - links.length;
  if (unlisted > 0) links.push(element("span", "origin quiet", `and ${unlisted} more`));
  if (origins.length === 0) links.push(element("span", "origin quiet", "no write in sight"));
  return links;
}

/**
 * @param {Lane} lane
 * @param {number} moment
 */
function isLive({ edges }, moment) {
  return countBelow(edges, moment + 1) % 2 === 1;
}

/**
 * The rows whose writes reach a moment along the branches, in order. They are found on demand, as
 * a table for every block and register would be larger than the listing.
 * @param {FunctionData} data
 * @param {Lane} lane
 * @param {number} moment
 */
function originsOf({ blocks }, lane, moment) {
  const index = blocks.findIndex((block) => block.end > moment >> 1);
  const work = [{ index, end: (moment + 1) >> 1 }];
  const visited = new Set();
  /** @type {Set<number>} */
  const origins = new Set();
  for (const { index, end } of work) {
    const { start, predecessors } = blocks[index];
    const write = Math.max(lastBelow(lane.writes, end), lastBelow(lane.callResults, end));
    if (write >= start) {
      origins.add(write);
      continue;
    }
    if (index === 0 && lane.isInput) origins.add(ENTRY);
    for (const earlier of predecessors.filter((it) => !visited.has(it))) {
      visited.add(earlier);
      work.push({ index: earlier, end: blocks[earlier].end });
    }
  }
  return [...origins].sort((one, other) => one - other);
}

/**
 * @param {number[]} ascending
 * @param {number} limit
 */
function lastBelow(ascending, limit) {
  return ascending[countBelow(ascending, limit) - 1] ?? -Infinity;
}
