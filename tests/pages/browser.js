import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

const { POL, CHROMIUM } = process.env;
assert(POL && CHROMIUM, "run this through .ci/pages");

const scratch = mkdtempSync(join(tmpdir(), "pol-pages-"));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
// Far from UTC, so that a time shown in the reader's zone would be noticed.
const reader = { locale: "en-US", timezoneId: "Asia/Kathmandu" };
const [offline, online] = [await browser.newContext({ ...reader, offline: true }), await browser.newContext(reader)];

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * Runs `pol` in a new folder with these files, and gives the path of the `page.html` that it writes.
 * @param {Record<string, string>} files
 * @param {string[]} args
 */
export function makePage(files, args) {
  const folder = mkdtempSync(join(scratch, "case-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  execFileSync(String(POL), args, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  return join(folder, "page.html");
}

/**
 * Opens a file offline, or a dashboard, and lets `use` work on it. Gives every console message, exception and dialog,
 * and every request but a dashboard's for its data.
 * @param {string | URL} path
 * @param {(page: Page) => Promise<void>} use
 */
export async function complaintsOf(path, use) {
  const isServed = path instanceof URL;
  const [page, url] = [await (isServed ? online : offline).newPage(), (isServed ? path : pathToFileURL(path)).href];
  const own = isServed ? [url, `${url}data.json`] : [url];
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => complaints.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => complaints.push(`exception: ${error.stack}`));
  page.on("request", (request) => own.includes(request.url()) || complaints.push(`request: ${request.url()}`));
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
 * Waits until charts have been laid out and drawn.
 * @param {Page} page
 */
export async function settle(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * How many pixels of a canvas have a colour of the style sheet.
 * @param {import("playwright-core").Locator} canvas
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
