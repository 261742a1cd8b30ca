// Makes pages with the program that GCNPEEP names, and opens them in the `chromium` on the PATH.

const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gcnpeep-pages-"));
const browser = chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await (await browser).close();
  fs.rmSync(folder, { recursive: true });
});

/** Writes a file, and returns its path. */
function write(name, text) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

let pages = 0;

/** Runs a command with `--format html`, and returns the path of its page. */
function report(...args) {
  const file = path.join(folder, `page-${pages++}.html`);
  const run = spawnSync(process.env.GCNPEEP, [...args, "--format", "html", "-o", file]);
  assert.ok(run.status === 0 || run.status === 1, String(run.error ?? run.stderr));
  return file;
}

/** Opens a path or a URL for the rest of a test, which fails on any error in the page. */
async function open(test, address, viewport = { width: 1280, height: 800 }) {
  const page = await (await browser).newPage({ viewport });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(address.includes("://") ? address : pathToFileURL(address).href);
  return page;
}

/** Whether a user sees both ends of an element: it is neither scrolled away nor covered. */
function isInView(locator) {
  return locator.evaluate((node) =>
    [...node.getClientRects()].every(({ left, right, top, bottom }) =>
      [left + 1, right - 1].every((x) =>
        node.contains(document.elementFromPoint(x, (top + bottom) / 2)),
      ),
    ),
  );
}

module.exports = { isInView, open, report, write };
