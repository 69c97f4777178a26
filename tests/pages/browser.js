import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Locator, Page } from "playwright-core" */

const { POL, CHROMIUM } = process.env;
assert(POL && CHROMIUM, "run this through .ci/pages");

const scratch = mkdtempSync(join(tmpdir(), "pol-pages-"));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
// Far from UTC, so that a time shown in the reader's zone would be noticed.
const reader = { locale: "en-US", timezoneId: "Asia/Kathmandu" };
const [offline, online] = [await browser.newContext({ ...reader, offline: true }), await browser.newContext(reader)];
const phone = await browser.newContext({ ...reader, viewport: { width: 375, height: 667 }, hasTouch: true });

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** @param {Record<string, string>} files */
export function folderWith(files) {
  const folder = mkdtempSync(join(scratch, "case-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** @param {string} name */
export function example(name) {
  return readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8");
}

/**
 * Starts a `pol` that serves a page until the test ends.
 * @param {import("node:test").TestContext} context
 * @param {string[]} args
 */
export async function serve(context, args, cwd = scratch) {
  const pol = spawn(String(POL), args, { cwd, stdio: ["pipe", "ignore", "pipe"] });
  context.after(() => pol.kill("SIGKILL"));
  const [said] = await once(pol.stderr, "data");
  return { pol, url: new URL(String(/http:\S+/.exec(said) ?? said)) };
}

/**
 * Runs `pol` in a new folder with these files, and gives the path of the `page.html` that it writes. What it prints is
 * beside that, in `printed`.
 * @param {Record<string, string>} files
 * @param {string[]} args
 */
export function makePage(files, args) {
  const folder = folderWith(files);
  writeFileSync(
    join(folder, "printed"),
    execFileSync(String(POL), args, { cwd: folder, stdio: "pipe", maxBuffer: 1e8 }),
  );
  return join(folder, "page.html");
}

/**
 * Opens a file offline, or a live page, and lets `use` work on it. Gives every console message, exception and dialog,
 * and every request but a live page's to its server.
 * @param {string | URL} path
 * @param {(page: Page) => Promise<void>} use
 */
export async function complaintsOf(path, use, isOnPhone = false) {
  const isServed = path instanceof URL;
  const [page, url] = [
    await (isOnPhone ? phone : isServed ? online : offline).newPage(),
    (isServed ? path : pathToFileURL(path)).href,
  ];
  const own = isServed ? [url, `${url}data.json`, `${url}revision`] : [url];
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => complaints.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => complaints.push(`exception: ${error.stack}`));
  page.on(
    "request",
    (request) => own.includes(request.url().replace(/\?.*/, "")) || complaints.push(`request: ${request.url()}`),
  );
  page.on("dialog", (dialog) => {
    complaints.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  try {
    await page.goto(url);
    await settle(page);
    if (complaints.length === 0) await use(page);
    await settle(page);
  } finally {
    await page.close();
  }
  return complaints;
}

/**
 * Expects a page to load and be used without any complaint.
 * @param {string | URL} path
 * @param {(page: Page) => Promise<void>} use
 */
export async function visit(path, use) {
  assert.deepEqual(await complaintsOf(path, use), []);
}

/**
 * The same at 375 px, where nothing may stick out of the screen.
 * @param {string} path
 * @param {(page: Page) => Promise<void>} use
 */
export async function visitOnPhone(path, use) {
  /** @param {Page} page */
  const useAndMeasure = async (page) => {
    await use(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  };
  assert.deepEqual(await complaintsOf(path, useAndMeasure, true), []);
}

/** @param {Page} page */
export function tip(page) {
  return page.getByRole("tooltip").innerText();
}

/**
 * @param {Locator} chart
 * @param {number} share Of its width.
 */
async function positionIn(chart, share) {
  await settle(chart.page());
  return { x: 1 + share * (((await chart.locator(".u-over").boundingBox())?.width ?? 0) - 2), y: 20 };
}

/**
 * @param {Locator} chart
 * @param {number} share Of its width.
 */
export async function tipAt(chart, share) {
  await chart.locator(".u-over").hover({ position: await positionIn(chart, share) });
  return tip(chart.page());
}

/**
 * Taps a chart, and expects its tip to lie within the screen.
 * @param {Locator} chart
 * @param {number} share
 */
export async function tapAt(chart, share) {
  await chart.locator(".u-over").tap({ position: await positionIn(chart, share) });
  const { x = -1, y = -1, width = 0, height = 0 } = (await chart.page().getByRole("tooltip").boundingBox()) ?? {};
  assert(x >= 0 && x + width <= 375 && y >= 0 && y + height <= 667, `the tip is at ${[x, y, width, height]}`);
  return tip(chart.page());
}

/**
 * Zooms with the mouse.
 * @param {Locator} chart
 * @param {number} from
 * @param {number} to
 */
export async function drag(chart, from, to) {
  await tipAt(chart, from);
  await chart.page().mouse.down();
  await tipAt(chart, to);
  await chart.page().mouse.up();
}

/**
 * @param {Page} page
 * @param {string[]} keys
 */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  return tip(page);
}

/**
 * @param {Locator} part
 * @returns {Promise<string[]>} Each row of its tables, with single spaces between the cells.
 */
export async function rowsOf(part) {
  const lines = await part.locator("tbody tr").allInnerTexts();
  return lines.map((line) => line.trim().replace(/\s+/g, " "));
}

/**
 * From the start of 2024, without a zone.
 * @param {number} count
 */
export function minutes(count) {
  return new Date(Date.UTC(2024, 0, 1, 0, count)).toISOString().slice(0, 16);
}

/**
 * Waits until charts have been laid out and drawn.
 * @param {Page} page
 */
export async function settle(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * How many pixels of a canvas have a colour of the style sheet.
 * @param {Locator} canvas
 * @param {string} name
 */
export function pixels(canvas, name) {
  return canvas.evaluate((element, name) => {
    if (!(element instanceof HTMLCanvasElement)) throw new Error("not a canvas");
    const wanted = Number.parseInt(getComputedStyle(element).getPropertyValue(`--${name}`).slice(1), 16);
    const copy = new OffscreenCanvas(element.width, element.height).getContext("2d");
    copy?.drawImage(element, 0, 0);
    const bytes = new DataView(
      copy?.getImageData(0, 0, element.width, element.height).data.buffer ?? new ArrayBuffer(),
    );
    let count = 0;
    for (let at = 0; at < bytes.byteLength; at += 4) count += Number(bytes.getUint32(at) >>> 8 === wanted);
    return count;
  }, name);
}

/**
 * @param {string} header
 * @param {number} count
 * @param {(index: number) => string} row
 */
export function csv(header, count, row) {
  return `${[header, ...Array.from({ length: count }, (_, index) => row(index))].join("\n")}\n`;
}
