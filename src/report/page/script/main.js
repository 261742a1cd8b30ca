// Opens the function that the address names, and follows the address from then on.

import { functionInAddress, setAddress } from "./address.js";
import { Detail } from "./detail.js";
import { find } from "./dom.js";
import { Summary } from "./summary.js";

/** @type {HTMLTableRowElement | undefined} */
let openEntry;
/** @type {Detail | undefined} A function whose code is not shown has none. */
let detail;

const summary = new Summary((entry) => {
  setAddress({ function: entry.dataset.name ?? "" }, "push");
  showAddress();
});

function showAddress() {
  const name = functionInAddress();
  const entry = summary.entries.find((it) => it.dataset.name === name) ?? summary.entries[0];
  if (entry && entry !== openEntry) openFunction(entry);
  detail?.followAddress();
}

/** @param {HTMLTableRowElement} entry */
function openFunction(entry) {
  const node = find("#detail");
  detail?.close();
  openEntry = entry;
  node.innerHTML = find(`#function-${entry.dataset.id}`).textContent;
  summary.mark(entry);
  const json = node.querySelector("script")?.textContent;
  detail = json ? new Detail(node, entry.dataset.name ?? "", JSON.parse(json)) : undefined;
}

find("#theme").onclick = () => {
  const { style } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark;
  style.colorScheme = isDark ? "light" : "dark";
};
// The address says where to scroll to.
history.scrollRestoration = "manual";
window.onpopstate = showAddress;
window.onresize = () => detail?.layOut();
showAddress();
