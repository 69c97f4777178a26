import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { complaintsOf, csv, makePage, pixels, settle, visit } from "./browser.js";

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
async function dashboard(context, ...flags) {
  const pol = spawn(POL, ["profile", "--serve", "0", ...flags], { stdio: ["pipe", "ignore", "pipe"] });
  context.after(() => pol.kill("SIGKILL"));
  const [said] = await once(pol.stderr, "data");
  return { pol, url: new URL(String(/http:\S+/.exec(said) ?? said)) };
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

/** @param {import("playwright-core").Locator} card */
async function firstTip(card) {
  await card.locator(".u-over").hover({ position: { x: 2, y: 40 } });
  await settle(card.page());
  return card.locator(".tip").innerText();
}

/** @param {number} count */
function minutes(count) {
  return new Date(Date.UTC(2024, 0, 1, 0, count)).toISOString().slice(0, 19);
}

test("the report shows the figures, for all keys and for one", () => {
  const input = csv("t,k,x", 40, (n) => `${minutes(n)},${"ab"[n % 2]},${n >= 20 && n % 2 ? "" : n}`);
  return visit(profile(`${input}1,2\n`, "-s", "keyed.pol", "--window", "10min", "--rule", "x < 5"), async (page) => {
    assert.deepEqual(await page.locator(".figures dd").allInnerTexts(), ["41", "1", "3", "4"]);
    const card = measure(page, "completeness");
    assert.equal(await firstTip(card), "1 window from 2024-01-01 00:00\n100%");
    const cells = await page.locator(".profiles tbody tr").last().locator("td").allInnerTexts();
    assert.deepEqual(cells.slice(0, 6), ["x", "float", "25.00%", "0", "30", "16"]);
    assert.match(await page.locator(".checks").innerText(), /x < 5\s+30\s+25\s+83.33%/);
    assert.match(await page.locator(".broken").innerText(), /in.csv:42/);
    await page.getByRole("combobox").selectOption("b");
    assert.equal(await card.locator("strong").innerText(), "83.33%");
    assert.match(await card.innerText(), /latest 66.67% · worst 66.67%/);
  });
});

test("one bad window in 5,000 still shows", () => {
  const input = csv("x,y", 5000, (n) => (n === 3333 ? ",1" : "1,1"));
  return visit(profile(input, "--window", "1"), async (page) => {
    const card = measure(page, "completeness");
    assert.match(await card.innerText(), /99.99%.*latest 100% · worst 50.00%/s);
    assert((await pixels(card.locator("canvas"), "polluted")) > 0);
    assert.match(await firstTip(card), /^16 windows from row \d+\nmean 100%\nworst 100%$/);
  });
});

test("markup in names, keys and cells stays text", () => {
  const markup = "</script><!--<script><img src=x onerror=alert(1)><b>&amp;";
  const input = csv(`k,${markup},c`, 400, (n) => `${markup},${markup}${n % 3},${n % 3}`);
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
    assert.match(await card.innerText(), /91.67%.*latest 50.00%/s);
    assert.notEqual(await card.locator("canvas").evaluate((canvas) => Object(canvas).toDataURL()), before);
  });
  pol.kill("SIGINT");
  assert.deepEqual(await once(pol, "exit"), [0, null]);
});

test("an update keeps the zoom, and a lost server is noticed", async (context) => {
  const { pol, url } = await dashboard(context, "--window", "10");
  pol.stdin.write(csv("x,y", 100, (n) => `${n},${n}`));
  const complaints = await complaintsOf(url, async (page) => {
    await untilRows(page, "100");
    await settle(page);
    const [card, other] = [measure(page, "completeness"), measure(page, "uniqueness")];
    const [area, width] = [card.locator(".u-over"), (await card.locator(".u-over").boundingBox())?.width ?? 0];
    await area.hover({ position: { x: 0.55 * width, y: 40 } });
    await page.mouse.down();
    await area.hover({ position: { x: 0.9 * width, y: 40 } });
    await page.mouse.up();
    pol.stdin.write("1,1\n".repeat(100));
    await untilRows(page, "200");
    assert.match(await firstTip(other), /from row 51\n/);
    pol.kill("SIGKILL");
    await page.getByText("Disconnected").waitFor();
  });
  assert.deepEqual(
    complaints.filter((complaint) => !complaint.includes("net::ERR_")),
    [],
  );
});
