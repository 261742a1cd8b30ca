// The place that the page shows is in its address, so reloading, going back and links all work:
// `#function=sum&line=15&register=v4`.

/** @import { FunctionData } from "./data.js" */

/** @typedef {{ row: number, register?: string }} Place Within a function. */

function parameters() {
  return new URLSearchParams(location.hash.slice(1));
}

export function functionInAddress() {
  return parameters().get("function");
}

/**
 * @param {FunctionData} data
 * @returns {Place | undefined}
 */
export function placeInAddress(data) {
  const address = parameters();
  const side = address.has("old-line") ? 0 : data.sides.length - 1;
  const line = Number(address.get("old-line") ?? address.get("line"));
  const rows = line > 0 ? rowsOfLine(data, side, line) : [];
  const row = rows[Number(address.get("part"))];
  return row === undefined ? undefined : { row, register: address.get("register") ?? undefined };
}

/**
 * The parameters that stand for a place.
 * @param {FunctionData} data
 * @param {Place} place
 */
export function parametersOf(data, { row, register }) {
  const side = data.sides.findLastIndex(({ lines }) => lines[row] > 0);
  const line = data.sides[side].lines[row];
  const part = rowsOfLine(data, side, line).indexOf(row);
  return {
    [side === data.sides.length - 1 ? "line" : "old-line"]: String(line),
    ...(part > 0 && { part: String(part) }),
    ...(register && { register }),
  };
}

/**
 * A line has several rows if it has a label too, or calls a macro.
 * @param {FunctionData} data
 * @param {number} side
 * @param {number} line
 */
export function rowsOfLine(data, side, line) {
  const { lines } = data.sides[side];
  const rows = [];
  for (let row = lines.indexOf(line); row >= 0; row = lines.indexOf(line, row + 1)) rows.push(row);
  return rows;
}

/**
 * @param {Record<string, string>} address
 * @param {"push" | "replace"} how Whether going back returns to the present place.
 */
export function setAddress(address, how) {
  const hash = `#${new URLSearchParams(address)}`;
  if (how === "push" && hash !== location.hash) history.pushState(null, "", hash);
  else history.replaceState(null, "", hash);
}
