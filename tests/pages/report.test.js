import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  complaintsOf,
  csv,
  drag,
  example,
  makePage,
  minutes,
  pixels,
  press,
  rowsOf,
  settle,
  tapAt,
  tip,
  tipAt,
  visit,
  visitOnPhone,
} from "./browser.js";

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

/**
 * @param {Page} page
 * @param {string} column
 */
function overview(page, column) {
  return page.locator(".column", { has: page.getByRole("heading", { name: column }) }).locator(".overview");
}

test("the weather example shows its columns, rules and keys", () =>
  visit(report(example("weather.pol"), example("data/weather.csv")), async (page) => {
    assert.deepEqual(await page.locator("h3").allInnerTexts(), ["temp", "humidity", "pressure", "Whole rows"]);
    assert.deepEqual(await page.locator(".figures dd").allInnerTexts(), ["288", "288", "140", "148", "3", "0"]);
    assert.equal(await page.locator(".rules canvas").count(), 8);
    assert.equal(await page.locator(".listing").textContent(), example("weather.pol"));
    /** @type {(column: string, colour: string) => Promise<boolean>} */
    const has = async (column, colour) => (await pixels(overview(page, column).locator("canvas"), colour)) > 0;
    assert.deepEqual([await has("temp", "episode"), await has("pressure", "episode")], [true, false]);
    assert.deepEqual([await has("humidity", "absent"), await has("humidity", "error")], [true, false]);
    assert(await has("pressure", "error"));
    assert.match(await page.locator(".column header").nth(2).innerText(), /all at ridge, shown alone/);
    await page.getByRole("combobox").selectOption("harbour");
    await settle(page);
    assert(!(await has("pressure", "error")));
  }));

test("a tip shows the scenario's wall clock, and zooming moves all columns", () => {
  const input = csv("t,a,b", 20, (hour) => `2024-06-01T${String(hour).padStart(2, "0")}:00Z,${hour + 1},1`);
  return visit(report('zone "Europe/Berlin"\nscale(10) on a, b', input), async (page) => {
    const [a, b] = [overview(page, "a"), overview(page, "b")];
    assert.equal(await tipAt(a, 0.02), "2024-06-01 02:00 · id 1\nscale_a: 1 → 10");
    await page.getByText("Times are in Europe/Berlin").waitFor();
    await drag(a, 0.52, 0.9);
    assert.match(await tipAt(b, 0), /^2024-06-01 12:00/);
    await b.locator(".u-over").dblclick();
    assert.match(await tipAt(a, 0), /^2024-06-01 02:00/);
  });
});

test("job: find each of a few changes in a large run", () => {
  const input = csv(
    "t,station,x",
    70_000,
    (n) => `${minutes(60 * (n % 35_000))},${n < 35_000 ? "north" : "south"},${n % 17}`,
  );
  const path = report("key station\nspikes: offset(100) on x when exactly(18)", input, "--log", "log.csv");
  const [lines, log] = [
    input.split("\n"),
    readFileSync(join(dirname(path), "log.csv"), "utf8")
      .trim()
      .split("\n"),
  ];
  const logged = log.slice(1).map((record) => {
    const [id, , , , , , before, after] = record.split(",");
    const [time = "", key] = lines[Number(id)]?.split(",") ?? [];
    return `${time.replace("T", " ")} · ${key} · id ${id}\nspikes: ${before} → ${after}`;
  });
  assert.equal(logged.sort().length, 18);
  return visit(path, async (page) => {
    const chart = overview(page, "x");
    await chart.locator(".chart").focus();
    await press(page, "Home");
    for (const change of logged) assert.equal(await press(page, "Shift+ArrowRight"), change);

    // Zoomed to less than a day, the last one is a thin line at its own hour, where a mouse finds it.
    await press(page, ...Array(7).fill("+"));
    const [canvas, width] = [chart.locator("canvas"), (await chart.locator(".u-over").boundingBox())?.width ?? 0];
    const stem = await pixels(canvas, "polluted");
    assert(stem > 50 && stem < 2 * 190, `${stem} pixels`);
    assert.equal(await pixels(canvas, "polluted-area"), 0);
    assert.equal(await tipAt(chart, 0.5), logged.at(-1));
    assert.match(await tipAt(chart, 0.5 + 20 / width), /^48 rows in 1 d from .*1 change by spikes/s);
    assert.deepEqual(await rowsOf(page.locator(".changes")), [logged.at(-1)?.replace(/ · id | · |: | → |\n/g, " ")]);

    await page.getByRole("button", { name: "Reset zoom" }).first().click();
    await page.getByRole("button", { name: "Next" }).click();
    await page.locator(".changes td button").first().click();
    assert.equal(await tip(page), logged[6]);
  });
});

test("job: find the keys that were hit", () =>
  visit(report(example("fleet.pol"), example("data/fleet.csv")), async (page) => {
    const hit = await page.locator('optgroup[label="With changes (2)"] option').allTextContents();
    assert(hit.length === 2 && hit.includes("T13"), hit.join());
    assert.equal(await page.locator('optgroup[label="Without changes (18)"] option').count(), 18);
    await drag(overview(page, "temp"), 0.7, 0.9);
    await page.getByRole("combobox").selectOption("T13");
    assert.deepEqual(await page.locator(".figures dd").allInnerTexts(), ["15", "15", "6", "11", "0"]);
    assert.match(await page.locator(".column header").innerText(), /6 cells changed \(40.00%\)/);
    assert.match(await page.locator(".rules tbody tr").first().innerText(), /jump\s+offset\s+6\s+40.00%/);
    const rows = await rowsOf(page.locator(".changes"));
    assert(rows.length > 0 && rows.every((row) => /^2024-09-1[1-4] 06:00 T13 /.test(row)), rows.join());
    for (const chart of [overview(page, "temp"), page.locator("td.over-time").first()]) {
      assert.match(await tipAt(chart, 0.5), /2024-09-1[23].*T13/s);
    }
  }));

for (const [error, change] of [
  ["drop", "dropped"],
  ["delay(2h)", "delayed by 2 h"],
  ["duplicate(2)", "2 copies"],
]) {
  test(`job: find the key that only ${error} hit`, () => {
    const input = csv("t,k,x", 400, (n) => `${minutes(60 * Math.floor(n / 200))},k${n % 200},1`);
    return visit(report(`key k\nrule: ${error} when @id == 378`, input), async (page) => {
      assert.deepEqual(await page.locator('optgroup[label="With changes (1)"] option').allTextContents(), ["k177"]);
      assert.deepEqual(await rowsOf(page.locator(".changes")), [`2024-01-01 01:00 k177 378 rule ${change}`]);
      await page.getByRole("combobox").selectOption("k0");
      assert.deepEqual(await rowsOf(page.locator("main")), [
        `rule ${error?.replace(/\(.*/, "")} 0 0.00% of rows changed nothing`,
      ]);
    });
  });
}

test("job: read and zoom a chart by keyboard", () =>
  visit(report("set(50) on x when @id in [30, 70]", csv("x", 100, String)), async (page) => {
    assert.equal(await press(page, "Tab"), "row 1\nclean: 0");
    assert.equal(await press(page, "ArrowRight", "ArrowRight", "ArrowLeft"), "row 2\nclean: 1");
    assert.equal(await press(page, "Shift+ArrowRight", "+"), "row 30\nset_x: 29 → 50");
    assert.deepEqual(await rowsOf(page.locator(".changes")), ["30 30 set_x 29 50"]);
    await press(page, "Shift+ArrowRight");
    assert.deepEqual(await rowsOf(page.locator(".changes")), ["70 70 set_x 69 50"]);
    assert.match(await press(page, "Escape", "End", "PageUp"), /^row 90\n/);
    assert.equal((await rowsOf(page.locator(".changes"))).length, 2);
  }));

test("job: read and zoom a chart on a phone", () =>
  visitOnPhone(report(example("weather.pol"), example("data/weather.csv")), async (page) => {
    const chart = overview(page, "temp");
    for (const share of [0, 0.5, 1]) assert.match(await tapAt(chart, share), /2024-05-0/);
    assert.match(await tapAt(page.locator("td.by-hour").last(), 1), /^23:00 to 23:59\nlate: /);
    await chart.scrollIntoViewIfNeeded();
    const { x = 0, y = 0, width = 0 } = (await chart.locator(".u-over").boundingBox()) ?? {};
    const screen = await page.context().newCDPSession(page);
    for (const [type, share] of /** @type {const} */ ([
      ["touchStart", 0.55],
      ["touchMove", 0.7],
      ["touchMove", 0.9],
      ["touchEnd", 0],
    ])) {
      const touchPoints = type === "touchEnd" ? [] : [{ x: x + share * width, y: y + 90 }];
      await screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    assert.match(await tapAt(chart, 0), /2024-05-08/);
    await page.getByRole("button", { name: "Reset zoom" }).first().tap();
    assert.match(await tapAt(chart, 0), /2024-05-06/);
  }));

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
    assert.deepEqual(cells.slice(-2), [markup, `${markup}!`]);
    assert((await tipAt(overview(page, markup), 0.1)).includes(`${markup} → ${markup}!`));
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
  ["only whole rows", "drop when x == 1", "x\n1\n2\n", "No cell was changed.", 2],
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
