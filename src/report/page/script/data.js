// The data of one function, as `data.rs` writes and describes it.

/**
 * @typedef {object} FunctionData
 * @property {Side[]} sides
 * @property {number[]} files
 * @property {ChartData[]} charts
 * @property {number[]} loopDepths
 * @property {Rows[]} changes
 * @property {number[]} renamed
 * @property {Lane[]} lanes
 * @property {Block[]} blocks
 * @property {Sources} sources
 *
 * @typedef {object} Side
 * @property {number[]} lines
 * @property {string[]} texts
 * @property {number[][]} counts
 * @property {Record<number, Rows[]>} highlights
 *
 * @typedef {object} ChartData
 * @property {string} title
 * @property {number[]} files
 * @property {{ allocated: number, peak: number, peakRow: number }[]} sides
 * @property {{ registers: number, waves: number }[]} steps
 *
 * @typedef {object} Lane
 * @property {string} name
 * @property {number[]} edges
 * @property {number[]} reads
 * @property {number[]} writes
 * @property {number[]} callResults
 * @property {boolean} isInput
 *
 * @typedef {{ start: number, end: number }} Rows
 * @typedef {Rows & { predecessors: number[] }} Block
 * @typedef {{ rows: number[], stacks: number[][], locations: string[] }} Sources
 */

/** The first letter of each file's registers. */
export const FILE_LETTERS = ["s", "v", "a"];

/** @param {number[]} values There may be too many to spread. */
export function greatest(values) {
  return values.reduce((one, other) => Math.max(one, other), 0);
}

/**
 * How many of some numbers are below a value.
 * @param {number[]} ascending
 * @param {number} value
 */
export function countBelow(ascending, value) {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The line of a row: that of the last side that has one.
 * @param {FunctionData} data
 * @param {number} row
 */
export function lineOf(data, row) {
  return data.sides.findLast((side) => side.lines[row] > 0)?.lines[row] ?? 0;
}

/**
 * A row's line of the source, then the calls that it was inlined at.
 * @param {Sources} sources
 * @param {number} row
 */
export function stackOf({ rows, stacks, locations }, row) {
  const stack = stacks[countBelow(rows, row + 1) - 1] ?? [];
  return stack.map((index) => locations[index]);
}

/** @param {string} location Such as `lib/fp.h:13`. */
export function withoutFolder(location) {
  return location.slice(location.lastIndexOf("/") + 1);
}
