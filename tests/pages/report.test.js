import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { complaintsOf, csv, makePage, pixels, settle, visit } from "./browser.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {string} scenario
 * @param {string} input
 * @param {string[]} flags
 */
function report(scenario, input, ...flags) {
  return makePage({ "s.pol": scenario, "in.csv": input }, [
    "run",
    "s.pol",
    "in.csv",
    "--report",
    "page.html",
    ...flags,
  ]);
}

/** @param {string} name */
function example(name) {
  return readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8");
}

/**
 * @param {Page} page
 * @param {string} column
 */
function overview(page, column) {
  return page.locator(".column", { has: page.getByRole("heading", { name: column }) }).locator(".overview");
}

/**
 * The tip at the left end of a chart.
 * @param {import("playwright-core").Locator} chart
 */
async function firstTip(chart) {
  await chart.locator(".u-over").hover({ position: { x: 2, y: 40 } });
  await settle(chart.page());
  return chart.locator(".tip").innerText();
}

test("the weather example shows its columns, rules and keys", () =>
  visit(report(example("weather.pol"), example("data/weather.csv")), async (page) => {
    assert.deepEqual(await page.locator("h3").allInnerTexts(), ["temp", "humidity", "pressure"]);
    assert.deepEqual(await page.locator(".figures dd").allInnerTexts(), ["288", "288", "140", "148", "0"]);
    assert.equal(await page.locator(".rules canvas").count(), 8);
    assert.equal(await page.locator(".listing").textContent(), example("weather.pol"));
    /** @type {(column: string, colour: string) => Promise<boolean>} */
    const has = async (column, colour) => (await pixels(overview(page, column).locator("canvas"), colour)) > 0;
    assert.deepEqual([await has("temp", "episode"), await has("pressure", "episode")], [true, false]);
    assert.deepEqual([await has("humidity", "absent"), await has("humidity", "error")], [true, false]);
    assert(await has("pressure", "error"));
    assert.match(await page.locator(".column header").last().innerText(), /all at ridge, shown alone/);
    await page.getByRole("combobox").selectOption("harbour");
    await settle(page);
    assert(!(await has("pressure", "error")));
  }));

test("a tip shows the scenario's wall clock, and zooming moves all columns", () => {
  const input = csv("t,a,b", 20, (hour) => `2024-06-01T${String(hour).padStart(2, "0")}:00Z,${hour + 1},1`);
  return visit(report('zone "Europe/Berlin"\nscale(10) on a, b', input), async (page) => {
    const [a, b] = [overview(page, "a"), overview(page, "b")];
    assert.equal(await firstTip(a), "2024-06-01 02:00\nclean: 1\npolluted: 10\n1 changed");
    const [area, width] = [a.locator(".u-over"), (await a.locator(".u-over").boundingBox())?.width ?? 0];
    await area.hover({ position: { x: 0.52 * width, y: 40 } });
    await page.mouse.down();
    await area.hover({ position: { x: 0.9 * width, y: 40 } });
    await page.mouse.up();
    assert.match(await firstTip(b), /^2024-06-01 12:00/);
  });
});

test("one spike in 100,000 rows is marked", () => {
  const input = csv("x", 100_000, (row) => String(row % 7));
  return visit(report("set(50) on x when @id == 77777", input), async (page) => {
    assert((await pixels(overview(page, "x").locator("canvas"), "error")) > 0);
    assert.equal(await page.getByText("By hour of day").count(), 0);
  });
});

test("values between nulls are drawn", () =>
  visit(report("set(9) on x when @id == 1", "x,y\n1,a\n,a\n2,a\n,a\n3,a\n"), async (page) => {
    assert((await pixels(overview(page, "x").locator("canvas"), "clean")) > 0);
  }));

test("markup in names, keys, cells and the scenario stays text", () => {
  const markup = "</script><!--<script><img src=x onerror=alert(1)><b>&amp;";
  const scenario = `# ${markup}\ninput { delimiter "," }\nparam $p = "${markup}"\nkey \`k${markup}\`\nset(concat($p, "!")) on \`${markup}\``;
  const input = csv(`k${markup},${markup},n`, 4, (row) => `${markup}${row % 2},${markup},${row}`);
  return visit(report(scenario, input), async (page) => {
    assert.equal(await page.locator("h3").innerText(), markup);
    assert.deepEqual((await page.locator("option").allTextContents()).slice(1), [`${markup}0`, `${markup}1`]);
    const cells = await page.locator(".column tbody tr").first().locator("td").allInnerTexts();
    assert.deepEqual(cells.slice(2), [markup, `${markup}!`]);
    assert.equal(await page.locator(".listing").textContent(), scenario);
    assert.equal(await page.locator("img, b").count(), 0);
  });
});

test("the policy stops a script that is not the page's own", async () => {
  const path = report("", "x\n1\n");
  writeFileSync(path, readFileSync(path, "utf8").replace("<body>", "<body><script>alert(1)</script>"));
  const complaints = await complaintsOf(path, async () => {});
  assert.equal(complaints.length, 1);
  assert.match(String(complaints[0]), /^console: .*Content Security Policy/);
});

const wide = Array.from({ length: 70 }, (_, index) => `c${index}`);

/** @type {[name: string, scenario: string, input: string, text: string, charts: number][]} */
const CORNERS = [
  ["no rows", "missing on x", "x,y\n", "The input has no rows.", 0],
  ["no rules", "", "x\n1\n", "No rule ran.", 0],
  ["no changes", "missing on x when x > 5", "x\n1\n2\n", "No cell was changed.", 0],
  ["one row", "scale(2) on x", "t,x\n2024-01-01,1\n", "1 cell changed", 3],
  ["only nulls", "schema { x: float }\nset(1) on x", "x,y\n,1\n,2\n", "2 cells changed", 2],
  ["only whole rows", "drop when x == 1", "x\n1\n2\n", "No cell was changed.", 1],
  ["no times", "schema { t: time, x: int }\nscale(2) on x", "t,x\n,1\n,2\n", "2 rows without an event time", 0],
  ["times and bools", "offset(1h) on t\nset(true) on b", "t,b\n2024-01-01T00:00,false\n", "shift from the clean", 6],
  ["the calendar's ends", "scale(2) on x", "t,x\n0001-01-01,1\n9999-12-31,2\n", "2 cells changed", 3],
  ["microseconds", "scale(2) on x", csv("t,x", 3, (n) => `2024-01-01T00:00:00.00000${n},1`), "3 cells changed", 3],
  ["huge numbers", "scale(-1) on x", "x\n1.7e308\n1e-300\n", "2 cells changed", 2],
  ["tiny numbers", "scale(2) on x", "x\n1e-300\n2e-300\n", "2 cells changed", 2],
  ["close numbers", "offset(1) on x", "x\n100000000000000\n100000000000001\n", "2 cells changed", 2],
  ["many keys", "key k\nscale(2) on x when k == 99", csv("k,x", 100, (k) => `${k},1`), "1 cell changed", 2],
  ["many columns", "scale(2) on all", csv(wide.join(), 2, () => wide.map(() => 1).join()), "6 more changed", 65],
];

for (const [name, scenario, input, text, charts] of CORNERS) {
  test(name, () =>
    visit(report(scenario, input), async (page) => {
      assert((await page.locator("body").innerText()).includes(text));
      assert.equal(await page.locator("canvas").count(), charts);
    }),
  );
}
