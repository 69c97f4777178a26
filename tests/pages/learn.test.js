import assert from "node:assert/strict";
import { test } from "node:test";
import { csv, makePage, visit } from "./browser.js";

const NAME = "<img src=x onerror=alert(1)>";

/** @param {(index: number) => string} row */
function learned(row) {
  return makePage({ "in.csv": csv(`${NAME},y`, 2000, row) }, ["learn", "in.csv", "--report", "page.html"]);
}

test("each figure has a real and a generated bar, and the rest is listed", () =>
  visit(
    learned((row) => `${row % 50 < 5 ? "" : (row * 37) % 101},${row === 9 ? "" : (row * 53) % 997}`),
    async (page) => {
      assert.deepEqual(await page.locator(".rule h3").allInnerTexts(), ["gaps_img_src_x_onerror_alert"]);
      const [real, generated] = await page.locator(".bar").allInnerTexts();
      assert.equal(real, "10%");
      assert.ok(Math.abs(Number.parseFloat(generated ?? "") - 10) < 2, generated);
      const widths = await page.locator(".bar i").evaluateAll((bars) => bars.map((bar) => bar.clientWidth));
      assert.ok(Math.min(...widths.slice(0, 2)) > 50, String(widths));
      assert.deepEqual(await page.locator(".notes li").allInnerTexts(), [
        "Too few for a rule: 1 case of gaps in y, on 1 row.",
      ]);
      assert.match(await page.locator(".listing").innerText(), /missing on `<img src=x onerror=alert\(1\)>`/);
    },
  ));

test("clean data has a page without rules", () =>
  visit(
    learned((row) => `${(row * 37) % 101},${(row * 53) % 997}`),
    async (page) => assert.match(await page.locator("main").innerText(), /No fault was found often enough/),
  ));
