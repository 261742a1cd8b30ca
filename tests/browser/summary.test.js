// The table of functions, and the address.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const { test } = require("node:test");

const { isInView, open, report, write } = require("./harness.js");
const { filler, listing, manyFunctions } = require("./listings.js");

const functions = { ...manyFunctions(138), long: filler(900) };
const files = ["gfx900", "gfx1200"].map((it) => write(`${it}/k.s`, listing(it, functions)));
const many = report("pressure", ...files);

const heading = (page) => page.locator("h2").textContent();
const shownNames = (page) => page.locator("#summary tbody tr:visible .name").allTextContents();

async function serve(context, file) {
  const server = http.createServer((_, response) => response.end(fs.readFileSync(file)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  context.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/page.html`;
}

for (const scheme of ["file", "http"]) {
  test(`the address keeps the function and the line, over ${scheme}`, async (context) => {
    const page = await open(context, scheme === "file" ? many : await serve(context, many));
    const place = async () => ({
      heading: await page.locator(".heading").textContent(),
      line: await page.locator(".row.chosen .line").textContent(),
      isInView: await isInView(page.locator(".row.chosen .line")),
    });
    // The second of two that have one name.
    await page.locator("#summary td.name", { hasText: "long" }).last().click();
    await page.locator(".chart svg").first().click();
    const there = await place();
    assert.match(there.heading, /^long.*gfx1200/);
    assert.ok(there.isInView);

    await page.reload();
    assert.deepEqual(await place(), there);
    await page.locator("#summary td.name", { hasText: "name7" }).first().click();
    assert.equal(await heading(page), "name7");
    await page.goBack();
    assert.deepEqual(await place(), there);
  });
}

test("an address that names nothing opens the first function", async (context) => {
  const page = await open(context, `file://${many}#function=gone&line=x&register=%`);
  assert.equal(await heading(page), "name0");
});

test("the filter takes words and globs, and Enter opens the first match", async (context) => {
  const page = await open(context, many);
  const expected = [
    ["name gfx1200", "138 of 278"],
    ["na*", "276 of 278"],
    ["n*13?", "16 of 278"],
    ["LONG ", "2 of 278"],
    ["gfx900/k.s", "139 of 278"],
    ["name(", "no match"],
    [" ", ""],
  ];
  for (const [query, matches] of expected) {
    await page.fill("#filter", query);
    assert.equal(await page.locator("#matches").textContent(), matches, query);
  }
  await page.fill("#filter", "name137 gfx1200");
  assert.deepEqual(await shownNames(page), ["name137"]);
  await page.keyboard.press("Enter");
  assert.match(await page.locator(".heading").textContent(), /^name137.*gfx1200/);
});

test("arrow keys and Enter open a function, and one Tab leads to it", async (context) => {
  const page = await open(context, many);
  await page.focus("#filter");
  for (const key of ["ArrowDown", "End", "ArrowUp", "ArrowUp", "ArrowDown", "Enter"]) {
    await page.keyboard.press(key);
  }
  assert.equal(await heading(page), "name137");
  assert.ok(await isInView(page.locator("#summary [aria-current] .name")));
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("#detail :focus").count(), 1);
});

test("sorting shows the top rows", async (context) => {
  const page = await open(context, many);
  await page.locator("#summary tbody tr").last().scrollIntoViewIfNeeded();
  await page.getByRole("button", { name: "VGPRs", exact: true }).click();
  const first = page.locator("#summary tbody .name").first();
  assert.equal(await first.textContent(), "name49");
  assert.ok(await isInView(first));
});

test("the theme can be switched", async (context) => {
  const page = await open(context, many);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.click("#theme");
  assert.notEqual(await background(), light);
});

test("names and operands stay text", async (context) => {
  const name = "</noscript><script>document.title=1</script><!--&line=";
  const move = `s_mov_b32 s0, "${name}"@abs32@lo`;
  const file = write("markup.s", listing("gfx900", { first: [], [name]: [move] }));
  const page = await open(context, report("pressure", file));
  await page.locator("#summary tbody tr").last().click();
  await page.reload();
  assert.equal(await heading(page), name);
  assert.equal(await page.locator(".text").first().textContent(), move);
  assert.equal(await page.title(), "Register pressure");
});
