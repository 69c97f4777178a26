import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { csv, makePage, pixels, press, rowsOf, settle, tapAt, tipAt, visit, visitOnPhone } from "./browser.js";

/** The nearest of the first six rows predicts 10, 20, 50 and 60 for the rest. */
const TEN = "x,y\n1,10\n2,20\n3,30\n4,40\n5,50\n6,60\n1,12\n2,20\n5,46\n6,62\n";
const SWEEP = `
param $x = 0
set($x) on x when @id == 7
prepare mend { detect iqr on x repair [drop, set(1)] }
experiment e {
  vary $x in [6, 99]
  repeat 2
  buffer 100 rows
  predict y from x with knn(neighbors: 1)
}`;

/**
 * @param {string} scenario
 * @param {string} input
 * @param {string[]} flags
 */
function experiment(scenario, input, ...flags) {
  const files = { "it.pol": scenario, "in.csv": input };
  return join(dirname(makePage(files, ["experiment", "it.pol", "in.csv", "-o", ".", ...flags])), "report.html");
}

test("the page ranks by the full score, and by the other on request", () =>
  visit(experiment(SWEEP, TEN), async (page) => {
    assert.deepEqual(await page.locator(".figures dd").allInnerTexts(), ["10", "1", "2", "2"]);
    assert.deepEqual(await rowsOf(page.locator(".ranking")), [
      "clean data 0.985 0.0% 100.0% 2.000 2.449 0.985 ± 0.000 0.985 ± 0.000",
      "1 mend/set(1) 0.268 -72.8% 100.0% 7.750 13.277 -0.449 ± 0.000 0.985 ± 0.000",
      "2 naive guess 0.000 -100.0% 100.0% 19.000 20.025 0.000 ± 0.000 0.000 ± 0.000",
      "3 no action -0.449 -145.6% 100.0% 13.500 24.104 -0.449 ± 0.000 -0.449 ± 0.000",
      "4 mend/drop -0.449 -145.6% 87.5% 13.500 24.104 -0.449 ± 0.000 -0.449 ± 0.000",
    ]);
    assert.deepEqual(await rowsOf(page.locator(".detectors")), [
      "iqr in mend/drop and 1 more – 0.500 0.500 0.917 0.625 0.990 0.958 0.000 ± 0.000 1.000 ± 0.000",
    ]);
    assert.deepEqual(await page.locator(".shares figcaption").allInnerTexts(), ["mend/drop"]);
    await page.getByRole("combobox").selectOption("score");
    assert.equal(
      (await rowsOf(page.locator(".ranking")))[2],
      "2 mend/drop 0.266 -73.0% 87.5% -0.449 ± 0.000 0.981 ± 0.000",
    );
    await settle(page);
    const chart = page.locator(".scores figure").first();
    assert((await pixels(chart.locator("canvas"), "polluted")) > 0);
    assert.match(await tipAt(chart, 0.1), /^\$x = 6\nscore: -0.449 ±\s0.000\nclean data: 0.985/);
  }));

test("job: read the best of each of twelve levels on a phone", () => {
  const levels = Array.from({ length: 12 }, (_, at) => (at < 4 ? at + 3 : 90 + at));
  return visitOnPhone(experiment(SWEEP.replace("[6, 99]", `[${levels}]`), TEN), async (page) => {
    const marks = await page
      .locator(".ranking mark")
      .evaluateAll((all) =>
        all.map(
          (mark) =>
            `${mark.closest("td")?.dataset.heading}: ${mark.closest("tr")?.querySelector(".name")?.textContent}`,
        ),
      );
    assert.deepEqual(
      [...new Set(marks.map((mark) => mark.split(":")[0]))].sort(),
      levels.map((x) => `$x = ${x}`).sort(),
    );
    assert.deepEqual(
      marks.filter((mark) => /= (6|101):/.test(mark)),
      ["$x = 101: mend/set(1)", "$x = 6: naive guess"],
    );
    const rights = await page
      .locator("td.number")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().right));
    assert(rights.length > 60 && Math.max(...rights) <= 375, String(rights));
    const chart = page.locator(".scores .chart").first();
    assert.match(await tapAt(chart, 1), /^\$x = 101\nscore: 0.985/);
    assert.match(await press(page, "ArrowLeft"), /^\$x = 100\n/);
  });
});

test("one level has tables and no chart", () =>
  visit(experiment(SWEEP, TEN, "--set", "x=99", "--repeat", "1"), async (page) => {
    assert.equal((await rowsOf(page.locator(".ranking")))[1], "1 mend/set(1) 0.985 0.0% 100.0% 2.000 2.449");
    assert.match(await page.locator(".figures").innerText(), /\$x\s+99/);
    assert.deepEqual(await rowsOf(page.locator(".detectors")), [`iqr in mend/drop and 1 more${" 1.000".repeat(7)}`]);
    assert.equal(await page.locator("canvas").count(), 0);
  }));

test("without a model, the repairs are ranked by the error that they leave", () =>
  visit(experiment(SWEEP.replace(/predict.*/, ""), TEN), async (page) => {
    const [best, ...others] = await rowsOf(page.locator(".repairs"));
    assert.equal(best, "mend/set(1) 0.500 2.500 2.500 50.0% 0.0% 1.000 ± 0.000 0.000 ± 0.000");
    assert(others.includes("no action 1.000 51.500 51.500 100.0% 0.0% 1.000 ± 0.000 1.000 ± 0.000"), others.join());
    await settle(page);
    assert((await pixels(page.locator(".repairs canvas").first(), "polluted")) > 0);
  }));

test("markup in columns, labels and levels stays text", () => {
  const markup = "</script><!--<script><img src=x onerror=alert(1)><u>&amp;";
  const input = csv(`${markup}x,${markup}y`, 30, (n) => `${n % 3},${n % 3 ? "other" : markup}`);
  const scenario = `
    param $text = ""
    set($text) on \`${markup}y\` when @id == 1
    experiment e {
      vary $text in ["${markup}", "other"]
      classify \`${markup}y\` from all with knn
    }`;
  return visit(experiment(scenario, input), async (page) => {
    const heading = await page.locator(".experiment h2").innerText();
    assert(heading.includes(`F1 of ${markup} in ${markup}y by`), heading);
    assert((await page.locator(".experiment .note").first().innerText()).includes(`${markup}x`));
    assert((await page.locator(".ranking thead").innerText()).includes(`$text = "${markup}"`));
    assert((await tipAt(page.locator(".chart"), 0.1)).includes(markup));
    assert.equal(await page.locator("img, u").count(), 0);
  });
});

const many = Array.from({ length: 50 }, (_, index) => `set(${index})`).join(", ");

for (const [name, scenario, text] of /** @type {const} */ ([
  ["no model", SWEEP.replace(/predict.*/, ""), "detectors and repairs"],
  ["a preparation that leaves no row", `${SWEEP}\nprepare none { require x > 999 }`, "no row to learn from"],
  ["rules that leave no row", `${SWEEP}\ndrop`, "–"],
  ["a huge error", `${SWEEP}\nset(1000000000000) on y when @id == 2`, "e+20"],
  ["many preparations", `${SWEEP}\nprepare many { fill [${many}] on x }`, "Only the first 48 are drawn."],
])) {
  test(name, () =>
    visitOnPhone(experiment(scenario, TEN), async (page) => {
      const shown = await page.locator("body").innerText();
      assert(shown.includes(text), shown);
      assert.doesNotMatch(shown, /NaN|undefined|Infinity|null|false/);
    }),
  );
}
