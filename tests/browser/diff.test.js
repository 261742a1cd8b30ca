// The page of `gcnpeep diff`.

const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");

const { isInView, open, report, write } = require("./harness.js");
const { filler, listing, manyFunctions, spike } = require("./listings.js");

const LONG_NAME = `_Z90${"a_very_long_kernel_name_".padEnd(90, "x")}Pfi`;

/** A folder in which `first` has seven changes, the last of them a line that only one side has. */
function version(isNew) {
  const stretch = (index) => [...filler(120, 120 * index), `s_mov_b32 s0, ${isNew ? 1 : 2}`];
  const first = [...spike(isNew ? 99 : 9), ...[0, 1, 2, 3].flatMap(stretch), ...filler(120, 900)];
  const functions = {
    first: [...first, ...(isNew ? [] : ["s_sleep 1"])],
    [LONG_NAME]: spike(isNew ? 4 : 3),
    [isNew ? "added" : "lost"]: [`s_mov_b32 s${isNew ? 7 : 8}, 0`],
  };
  const folder = isNew ? "new" : "old";
  write(`${folder}/others.s`, listing("gfx1200", manyFunctions(20)));
  return path.dirname(
    write(`${folder}/a_kernel_with_a_long_name.s`, listing("gfx1200", functions)),
  );
}
const folders = report("diff", version(false), version(true));

test("it has both curves and both listings", async (context) => {
  const files = ["testdata/report/before.s", "testdata/report/after.s"];
  const page = await open(context, report("diff", ...files));
  assert.equal(await page.locator(".chart").first().locator(".curve").count(), 2);
  assert.deepEqual(await page.locator(".row.chosen mark").allTextContents(), [
    "v[4:5]",
    "v[24:25]",
  ]);
  await page.getByText("Next change").click();
  assert.deepEqual(await page.locator(".row.chosen .line").allTextContents(), ["19", "19"]);
});

test("the changed operand of a long instruction is in view at 900 px", async (context) => {
  const files = [1, 2].map((count) => {
    const hint = `s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(SALU_CYCLE_${count})`;
    return write(`hint-${count}.s`, listing("gfx1200", { k: [hint] }));
  });
  const page = await open(context, report("diff", ...files), { width: 900, height: 1000 });
  const marks = page.locator("mark");
  assert.deepEqual(await marks.allTextContents(), [
    "instid1(SALU_CYCLE_1)",
    "instid1(SALU_CYCLE_2)",
  ]);
  await page.locator(".listing").scrollIntoViewIfNeeded();
  for (const mark of await marks.all()) assert.ok(await isInView(mark));
});

test("each change is brought into view, and counted", async (context) => {
  const page = await open(context, folders);
  const position = page.locator(".position");
  assert.equal(await position.textContent(), "1 of 7");
  for (const expected of [2, 3, 4, 5, 6, 7, 1]) {
    await page.getByText("Next change").click();
    assert.equal(await position.textContent(), `${expected} of 7`);
    assert.ok((await isInView(page.locator(".row.chosen.changed"))) && (await isInView(position)));
  }
  await page.getByText("Previous change").click();
  await page.reload();
  assert.equal(await page.locator(".row.chosen .text").first().textContent(), "s_sleep 1");
});

test("a selection keeps to the side that it starts in", async (context) => {
  const page = await open(context, folders);
  await page.locator(".row.chosen .text.side-0").click();
  await page.keyboard.press("Control+a");
  const copied = await page.evaluate(() => String(getSelection()));
  assert.ok(copied.includes("s_mov_b32 s0, 2") && !copied.includes("s_mov_b32 s0, 1"));
});

test("registers and occupancy are in view at 1280 px, and occupancy has no sum", async (context) => {
  const page = await open(context, folders);
  for (const name of ["occupancy", "VGPRs", "SGPRs"]) {
    assert.ok(await isInView(page.getByRole("button", { name, exact: true })), name);
  }
  const headings = await page.locator("#summary thead th").allTextContents();
  assert.deepEqual(headings.slice(4, 6), ["occupancy", "VGPRs"]);
  for (const row of await page.locator("#summary tfoot tr").all()) {
    const [occupancy, vgprs] = await row.locator("td").allTextContents();
    assert.equal(occupancy, "");
    assert.match(vgprs, /^\d+ → \d+$/);
  }
});

test("an added or lost function shows its code", async (context) => {
  const page = await open(context, folders);
  for (const [name, code] of Object.entries({ added: "s7, 0", lost: "s8, 0" })) {
    await page.locator("#summary td.name", { hasText: name }).click();
    assert.deepEqual(await page.locator(".text").allTextContents(), [
      `s_mov_b32 ${code}`,
      "s_endpgm",
    ]);
    assert.equal(await page.locator(".toolbar").textContent(), `This function was ${name}.`);
  }
});
