// The charts, the listing and the lanes of `gcnpeep pressure`.

const assert = require("node:assert/strict");
const { test } = require("node:test");

const { isInView, open, report, write } = require("./harness.js");
const { filler, listing, spike } = require("./listings.js");

/** A function's code starts on line 4. */
const pageOf = (lines) => report("pressure", write("k.s", listing("gfx900", { k: lines })));
const lineNumber = (page, line) => page.locator(`.chunk .line:text-is("${line}")`);
const chosenLine = async (page) => Number(await page.locator(".row.chosen .line").textContent());

/** For each register or tuple that is listed as live, the lines that it comes from. */
function origins(page) {
  return page.locator(".inspector tr:has(td)").evaluateAll((rows) => {
    const lines = (row) =>
      [...row.querySelectorAll(".origin")].map((it) => it.firstChild.textContent);
    return Object.fromEntries(rows.map((row) => [row.cells[0].textContent, lines(row).join(" ")]));
  });
}

const branches = pageOf([
  /*  4 */ "v_mov_b32 v1, 1",
  /*  5 */ "s_cbranch_scc1 .Lelse",
  /*  6 */ "v_mov_b32 v1, 2",
  /*  7 */ "s_branch .Lloop",
  /*  8 */ ".Lelse:",
  /*  9 */ "ds_write_b32 v0, v1",
  /* 10 */ ".Lloop:",
  /* 11 */ "ds_read_b64 v[2:3], v1",
  /* 12 */ "ds_write_b64 v0, v[2:3]",
  /* 13 */ "v_add_u32 v1, 8, v1",
  /* 14 */ "s_cbranch_scc0 .Lloop",
]);

test("a line number shows what is live, and its origins along the branches", async (context) => {
  const page = await open(context, branches);
  await lineNumber(page, 9).click();
  assert.deepEqual(await origins(page), { v0: "entry", v1: "4" });
  await lineNumber(page, 12).click();
  assert.deepEqual(await origins(page), { v0: "entry", v1: "4 6 13", "v[2:3]": "11" });
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await origins(page), { v0: "entry", v1: "13" });
});

test("a lane shows where its value comes from, and a link goes there", async (context) => {
  const page = await open(context, branches);
  await lineNumber(page, 14).scrollIntoViewIfNeeded();
  const clickLane = async (lane, line) => {
    const lanes = await page.locator(".lanes").boundingBox();
    const row = await lineNumber(page, line).boundingBox();
    await page.mouse.click(lanes.x + ((lane + 0.5) / 4) * lanes.width, row.y + row.height / 2);
    return page.locator(".chosen-value").textContent();
  };
  assert.equal(await clickLane(3, 9), "v3 is not live here");
  assert.equal(await clickLane(1, 7), "v1 comes from6 v_mov_b32_e32 v1, 2");
  await page.click(".chosen-value .link");
  assert.equal(await chosenLine(page), 6);
  assert.match(page.url(), /#function=k&line=6&register=v1$/);
});

test("as many registers are listed as each line counts", async (context) => {
  const page = await open(context, report("pressure", "testdata/dialects/triton.s"));
  const differing = await page.evaluate(() => {
    const gutters = [...document.querySelectorAll(".decorated .gutter")];
    const differs = (gutter) => {
      const clientY = gutter.getBoundingClientRect().top + 2;
      gutter.dispatchEvent(new MouseEvent("click", { bubbles: true, clientY }));
      const [sgprs, vgprs] = [...gutter.querySelectorAll(".count")].map((it) => it.textContent);
      const listed = document.querySelector(".inspector table").textContent;
      return !listed.startsWith(`${vgprs} VGPR`) || !listed.includes(`${sgprs} SGPR`);
    };
    return gutters.length > 50 && gutters.filter(differs).length;
  });
  assert.equal(differing, 0);
});

test("the peak's dot goes to its line, with the lines after it in view", async (context) => {
  const page = await open(context, pageOf([...filler(1500), ...spike(30), ...filler(1500)]));
  await page
    .locator(".chart svg")
    .first()
    .click({ position: { x: 40, y: 100 } });
  await page.evaluate(() => scrollTo(0, 0));
  assert.ok((await chosenLine(page)) < 100);
  await page.locator(".chart .peak").first().click();
  const peak = 3 + 1500 + 30;
  assert.equal(await chosenLine(page), peak);
  for (const line of [peak - 3, peak, peak + 15]) {
    assert.ok(await isInView(lineNumber(page, line)), `line ${line}`);
  }
  assert.ok((await page.locator(".chart text").allTextContents()).includes("24: 10 waves"));
});

test("all of a large listing can be searched, and little of it is drawn", async (context) => {
  const page = await open(context, pageOf(filler(50_000)));
  const box = await page.locator(".chart .axis").first().boundingBox();
  await page.mouse.click(box.x + box.width * 0.75, box.y - 20);
  assert.ok(Math.abs((await chosenLine(page)) - 37_500) < 200);
  assert.ok((await page.locator(".gutter").count()) < 1000);

  const constant = `0x${(1000 + 45_000).toString(16)}`;
  assert.ok(await page.evaluate((text) => window.find(text), constant));
  await page.evaluate(() => getSelection().anchorNode.parentElement.scrollIntoView());
  await lineNumber(page, 45_004).waitFor();
  assert.equal(await page.evaluate(() => String(getSelection())), constant);
});

test("the listing is copied as its instructions alone", async (context) => {
  const page = await open(context, pageOf(filler(450)));
  await lineNumber(page, 5).click();
  await page.keyboard.press("Control+a");
  const copied = (await page.evaluate(() => String(getSelection()))).trim().split("\n");
  assert.equal(copied.length, 451);
  assert.deepEqual([copied[0], copied[450]], ["v_xor_b32_e32 v0, 0x3e8, v0", "s_endpgm"]);
});

test("line numbers stay in view beside the last lanes", async (context) => {
  const page = await open(context, pageOf(spike(250)));
  await page.locator(".listing").scrollIntoViewIfNeeded();
  const scrolled = await page.locator(".listing").evaluate((node) => {
    node.scrollLeft = node.scrollWidth;
    return node.scrollLeft;
  });
  assert.ok(scrolled > 200);
  assert.ok(await isInView(page.locator(".row.chosen .line")));
});
