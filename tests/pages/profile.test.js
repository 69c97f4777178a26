import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import {
  complaintsOf,
  csv,
  drag,
  makePage,
  minutes,
  pixels,
  press,
  serve,
  tapAt,
  tip,
  tipAt,
  visit,
  visitOnPhone,
} from "./browser.js";

/** @import { Page } from "playwright-core" */
/** @import { TestContext } from "node:test" */

const POL = String(process.env.POL);

/**
 * @param {string} input
 * @param {string[]} flags
 */
function profile(input, ...flags) {
  const files = { "in.csv": input, "keyed.pol": 'input { delimiter "," }\nkey k' };
  return makePage(files, ["profile", "in.csv", "--report", "page.html", ...flags]);
}

/**
 * Starts a dashboard that reads its standard input.
 * @param {TestContext} context
 * @param {string[]} flags
 */
function dashboard(context, ...flags) {
  return serve(context, ["profile", "--serve", "0", ...flags]);
}

/**
 * @param {Page} page
 * @param {string} name
 */
function measure(page, name) {
  return page.locator(".measure", { has: page.getByRole("heading", { name }) });
}

/**
 * @param {Page} page
 * @param {string} rows
 */
function untilRows(page, rows) {
  return page.locator(".figures dd").first().getByText(rows, { exact: true }).waitFor();
}

test("the report shows the figures, for all keys and for one", () => {
  const input = csv("t,k,x", 40, (n) => `${minutes(n)},${"ab"[n % 2]},${n >= 20 && n % 2 ? "" : n}`);
  return visit(profile(`${input}1,2\n`, "-s", "keyed.pol", "--window", "10min", "--rule", "x < 5"), async (page) => {
    assert.deepEqual(await page.locator(".figures dd").allInnerTexts(), ["41", "1", "3", "4"]);
    const card = measure(page, "completeness");
    assert.equal(await tipAt(card, 0), "1 window from 2024-01-01 00:00\n100%");
    const cells = await page.locator(".profiles tbody tr").last().locator("td").allInnerTexts();
    assert.deepEqual(cells.slice(0, 6), ["x", "float", "25.00%", "0", "30", "16"]);
    assert.match(await page.locator(".checks").innerText(), /x < 5\s+30\s+25\s+83.33%/);
    assert.match(await page.locator(".broken").innerText(), /in.csv:42/);
    await page.getByRole("combobox").selectOption("b");
    assert.equal(await card.locator("strong").innerText(), "83.33%");
    assert.match(await card.innerText(), /latest 66.66% · worst 66.66%/);
  });
});

test("one bad window in 5,000 still shows", () => {
  const input = csv("x,y", 5000, (n) => (n === 3333 ? ",1" : "1,1"));
  return visit(profile(input, "--window", "1"), async (page) => {
    const card = measure(page, "completeness");
    assert.match(await card.innerText(), /99.99%.*latest 100% · worst 50.00%/s);
    assert((await pixels(card.locator("canvas"), "polluted")) > 0);
    assert.match(await card.innerText(), /row 3,334 in x$/);
    assert.match(await tipAt(card, 0), /^4 windows from row \d+\nmean 100%\nworst 100%$/);
  });
});

test("markup in names, keys and cells stays text", () => {
  const markup = "</script><!--<script><img src=x onerror=alert(1)><b>&amp;";
  const input = csv(`k,${markup},c`, 400, (n) => `${markup}${n % 2 ? "" : 0},${markup}${n % 3},${n % 3}`);
  return visit(profile(input, "-s", "keyed.pol", "--window", "100"), async (page) => {
    assert.equal(await page.locator(".profiles td.name").nth(1).innerText(), markup);
    assert.equal(await page.locator("option").last().textContent(), markup);
    assert((await page.locator(".checks").innerText()).includes(`${markup} = ${markup}`));
    assert.equal(await page.locator("img, b").count(), 0);
  });
});

const wide = Array.from({ length: 203 }, (_, index) => `c${index}`).join();

for (const [name, input, text] of /** @type {const} */ ([
  ["no bytes", "", "The input has no rows."],
  ["null, constant and huge columns", "a,b,c,d\n,1,1.7e308,true\n,1,-1.7e308,false\n", "100.00%"],
  ["many columns", csv(wide, 2, (n) => wide.replace(/c/g, `${n + 1}`)), "And 3 more columns"],
])) {
  test(name, () =>
    visit(profile(input), async (page) => {
      const shown = await page.locator("body").innerText();
      assert(shown.includes(text), shown);
      assert.doesNotMatch(shown, /NaN|undefined|Infinity/);
    }),
  );
}

test("the dashboard follows a paced, polluted stream to its end", async (context) => {
  const folder = dirname(profile(csv("t,x", 120, (n) => `${minutes(n)},${n}`)));
  const { pol, url } = await dashboard(context, "--window", "10");
  await visit(url, async (page) => {
    await page.getByText("Waiting for rows.").waitFor();
    const rules = ["-e", "missing on x when @id > 100", "--pace", "3600x"];
    const source = spawn(POL, ["run", "in.csv", ...rules], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
    context.after(() => source.kill("SIGKILL"));
    // The second half waits for the browser, however slow that is.
    const lines = createInterface(source.stdout)[Symbol.asyncIterator]();
    /** @param {number} count */
    const relay = async (count) => {
      for (let line = 0; line < count; line++) pol.stdin.write(`${(await lines.next()).value}\n`);
    };
    await relay(61);
    await untilRows(page, "60");
    const card = measure(page, "completeness");
    await card.getByText("latest 100% · worst 100%").waitFor();
    const before = await card.locator("canvas").evaluate((canvas) => Object(canvas).toDataURL());
    assert.equal(await page.getByRole("status").innerText(), "Live");
    await relay(60);
    pol.stdin.end();
    await page.getByText("Input ended").waitFor();
    assert.match(await card.innerText(), /91.66%.*latest 50.00%/s);
    assert.notEqual(await card.locator("canvas").evaluate((canvas) => Object(canvas).toDataURL()), before);
  });
  pol.kill("SIGINT");
  assert.deepEqual(await once(pol, "exit"), [0, null]);
});

/**
 * @param {URL} url
 * @param {(page: Page) => Promise<void>} use It may stop the server.
 */
async function visitAcrossStops(url, use) {
  const complaints = await complaintsOf(url, use);
  assert.deepEqual(
    complaints.filter((complaint) => !complaint.includes("net::ERR_")),
    [],
  );
}

/**
 * @param {TestContext} context
 * @param {Awaited<ReturnType<typeof serve>>} server
 * @param {() => Promise<unknown>} meanwhile
 */
async function restart(context, { pol, url }, meanwhile) {
  pol.kill("SIGKILL");
  await once(pol, "exit");
  await meanwhile();
  return serve(context, ["profile", "--serve", url.port, "--window", "10", "-e", "key k"]);
}

test("job: an update keeps the zoom, the table's scroll and the focus", async (context) => {
  const { pol, url } = await dashboard(context, "--window", "10");
  pol.stdin.write(csv("x,y", 100, (n) => `${n},${n === 55 ? "" : n}`));
  await visit(url, async (page) => {
    await page.setViewportSize({ width: 700, height: 700 });
    await untilRows(page, "100");
    await drag(measure(page, "completeness"), 0.55, 0.9);
    const table = page.locator(".profiles .table");
    for (const [index, focused] of [table, measure(page, "completeness").getByRole("button")].entries()) {
      await focused.focus();
      await table.evaluate((element) => element.scrollTo(150, 0));
      pol.stdin.write("1,1\n".repeat(100));
      await untilRows(page, `${index + 2}00`);
      assert.equal(await table.evaluate((element) => element.scrollLeft), 150);
      assert(await focused.evaluate((element) => element === document.activeElement));
    }
    assert.match(await tipAt(measure(page, "uniqueness"), 0), /from row 51\n/);
  });
});

test("job: after the input's end, a stop and a restart are noticed", async (context) => {
  const first = await dashboard(context, "--window", "10");
  first.pol.stdin.end(csv("x,y", 20, (n) => `${n},${n}`));
  await visitAcrossStops(first.url, async (page) => {
    await page.getByText("Input ended").waitFor();
    const { pol } = await restart(context, first, () => page.getByText("Disconnected").waitFor());
    pol.stdin.write(csv("k,x", 30, (n) => `a,${n}`));
    await untilRows(page, "30");
    assert.equal(await page.getByRole("status").innerText(), "Live");
  });
});

test("job: paused across a restart, the new data comes with its own keys", async (context) => {
  const first = await dashboard(context, "--window", "10", "-e", "key k");
  first.pol.stdin.write(csv("k,x", 20, (n) => `old${n % 2},${n}`));
  await visitAcrossStops(first.url, async (page) => {
    await untilRows(page, "20");
    await page.getByRole("button", { name: "Pause" }).click();
    const { pol } = await restart(context, first, () => page.getByText("Disconnected").waitFor());
    pol.stdin.write(csv("k,x", 30, (n) => `new${n % 2},${n}`));
    await page.getByText("Paused").waitFor();
    assert.deepEqual(await page.locator("option").allTextContents(), ["all together", "old0", "old1"]);
    await page.getByRole("button", { name: "Resume" }).click();
    await untilRows(page, "30");
    assert.deepEqual(await page.locator("option").allTextContents(), ["all together", "new0", "new1"]);
  });
});

/** Three stations of 45 days, one after another. The second lacks its `rain` for most of January 20. */
const STATIONS = csv("time,station,temp,rain", 3 * 1080, (n) => {
  const [hour, station] = [n % 1080, ["north", "south", "west"][Math.floor(n / 1080)]];
  return `${minutes(60 * hour)},${station},${n % 7},${station === "south" && hour >= 460 && hour < 480 ? "" : n % 5}`;
});

test("job: find the worst day, its column and its station", () =>
  visit(profile(STATIONS, "--window", "1d"), async (page) => {
    const card = measure(page, "completeness");
    assert.match(await page.locator(".menu").innerText(), /^station/);
    assert.match(await card.innerText(), /worst 79.16%\s+2024-01-20 00:00 at south in rain$/);
    await card.getByRole("button", { name: "2024-01-20" }).click();
    assert.equal(await tip(page), "3 windows from 2024-01-20 00:00\nmean 93.05%\nworst 79.16% at south in rain");
    await card.getByRole("button", { name: "south" }).click();
    assert.equal(await tipAt(card, 0.5), "1 window from 2024-01-20 00:00 · south\n79.16% in rain");
    assert.match(await tipAt(measure(page, "volume"), 0), /from 2024-01-13 00:00 · south\n24$/);
    await page.getByRole("combobox").selectOption("north");
    assert.match(await card.innerText(), /worst 100%$/);
    assert.match(await measure(page, "volume").innerText(), /latest 24 · worst 24$/);
  }));

test("job: find the worst day on a phone", () =>
  visitOnPhone(profile(STATIONS), async (page) => {
    const card = measure(page, "completeness");
    assert.match(await card.innerText(), /2024-01-01 00:00 \(row 1,009\) at south in rain$/);
    for (const share of [0, 0.4, 1]) assert.match(await tapAt(card, share), /^1 window from 2024-/);
  }));

test("job: trust the picture", () => {
  // Five days in Tokyo, of which the third has no rows and the second has a null in each of its first two rows.
  const row = (/** @type {number} */ hour) => `${minutes(60 * (hour - 9))}Z,${hour === 24 || hour === 25 ? "" : 1},1`;
  const input = csv("t,x,y", 96, (n) => row(n < 48 ? n : n + 24));
  const path = profile(input, "--window", "1d", "-e", 'zone "Asia/Tokyo"');
  assert.match(readFileSync(join(dirname(path), "printed"), "utf8"), /^all +96 +0.9930 /m);
  return visit(path, async (page) => {
    await page.getByText("Times are in Asia/Tokyo").waitFor();
    assert.match(await measure(page, "completeness").innerText(), /99.30%.*worst 97.22%\s+2024-01-02 00:00 in x$/s);
    assert.match(await page.locator(".profiles").innerText(), /2024-01-01 00:00 to 2024-01-05 23:00/);
    const volume = measure(page, "volume");
    assert.match(await volume.innerText(), /19.2.*latest 24 · worst 0\s+2024-01-03 00:00$/s);
    await volume.locator(".chart").focus();
    const tips = [await press(page, "Home")];
    while (tips.length < 5) tips.push(await press(page, "ArrowRight"));
    assert.deepEqual(
      tips,
      [24, 24, 0, 24, 24].map((rows, day) => `1 window from 2024-01-0${day + 1} 00:00\n${rows}`),
    );
  });
});

test("a score is rounded down, as in the terminal", () => {
  const path = profile(csv("x,y,z", 30, (n) => `1,1,${n ? 1 : ""}`));
  assert.match(readFileSync(join(dirname(path), "printed"), "utf8"), /^all +30 +0.9888 /m);
  return visit(path, async (page) =>
    assert.equal(await measure(page, "completeness").locator("strong").innerText(), "98.88%"),
  );
});
