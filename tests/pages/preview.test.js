import assert from "node:assert/strict";
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { csv, drag, folderWith, rowsOf, serve, tipAt, visit } from "./browser.js";

/** @import { Page } from "playwright-core" */

const SCENARIO = `import "lib.pol"
param $size = 100
param $label = "none"
param $on = true
key k
bump($size) on x when @id in [10, 150] and $on
set($label) on note when @id == 150
`;

/**
 * @param {import("node:test").TestContext} context
 * @param {string} scenario
 */
async function preview(context, scenario) {
  const library = "def bump($by: int) on $c { up: offset($by) on $c }";
  const input = csv("k,x,note", 200, (n) => `${"ab"[n % 2]},1,-`);
  const folder = folderWith({ "s.pol": scenario, "lib.pol": library, "in.csv": input });
  /** @type {(name: string, text: string) => void} In one step, so that no empty file can be seen. */
  const save = (name, text) => {
    writeFileSync(join(folder, "saving"), text);
    renameSync(join(folder, "saving"), join(folder, name));
  };
  return { ...(await serve(context, ["preview", "s.pol", "in.csv", "--port", "0"], folder)), save, library };
}

/**
 * @param {Page} page
 * @param {string} text
 */
function untilCell(page, text) {
  return page.getByRole("cell", { name: text, exact: true }).first().waitFor();
}

test("a save redraws the page with its zoom and key, and a fault lies over the last good picture", async (context) => {
  const { pol, url, save, library } = await preview(context, SCENARIO);
  await visit(url, async (page) => {
    const [column, fault] = [page.locator(".column").first(), page.getByRole("alert")];
    await untilCell(page, "101");
    await page.getByRole("combobox").selectOption("b");
    await drag(column.locator(".overview"), 0.5, 0.9);
    save("s.pol", "time 2024-01-01 + x * 1h");
    await page.getByText("Times are in UTC").waitFor();
    save("s.pol", SCENARIO.replace("100", "200"));
    await untilCell(page, "201");
    save("lib.pol", library.replace("offset", "ofset"));
    await page.getByText("Failed").waitFor();
    assert.match(await fault.innerText(), /lib\.pol:1.*ofset.*offset/s);
    assert.deepEqual(await rowsOf(column), ["150 b 150 bump_x.up 1 201"]);
    save("lib.pol", library.replace("offset", "scale"));
    await untilCell(page, "200");
    assert(await fault.isHidden());
    assert.match(await tipAt(column.locator(".overview"), 0), /^row 10[02] · b\n/);
    assert.equal(await page.getByRole("combobox").inputValue(), "key b");
  });
  pol.kill("SIGINT");
  assert.deepEqual(await once(pol, "exit"), [0, null]);
});

test("params and the seed are controls, and what is typed stays a value", async (context) => {
  const { url, save } = await preview(context, SCENARIO);
  await visit(url, async (page) => {
    /** @type {(name: string, text: string) => Promise<void>} */
    const type = async (name, text) => {
      await page.getByRole("textbox", { name }).fill(text);
      await page.keyboard.press("Enter");
    };
    await type("$size", "7");
    await untilCell(page, "8");
    assert(await page.getByRole("textbox", { name: "$size" }).evaluate((input) => input === document.activeElement));
    const markup = '"); drop #<img src=x onerror=alert(1)>';
    await type("$label", markup);
    await untilCell(page, markup);
    await type("$size", "1; <img src=x onerror=alert(1)>");
    await page.getByText("`$size` takes an int").waitFor();
    assert.equal(await page.locator("img").count(), 0);

    // The edit of a param's line wins over the page, and leaves the other values alone.
    save("s.pol", "");
    await page.getByText("No rule ran.").waitFor();
    save("s.pol", SCENARIO.replace("100", "300"));
    await untilCell(page, "301");
    await untilCell(page, markup);
    await page.getByRole("checkbox", { name: "$on" }).uncheck();
    await page.getByRole("button", { name: "Next seed" }).click();
    await page.getByText("seed 1", { exact: true }).waitFor();
    assert.deepEqual(await page.locator("h3").allInnerTexts(), ["note"]);
    await page.getByRole("button", { name: "Reset values" }).click();
    await untilCell(page, "none");
    assert.equal(await page.title(), "s.pol, seed 0");
  });
});

test("a scenario that is broken at the start shows once it is mended", async (context) => {
  const { url, save } = await preview(context, "scale(2) on <b>");
  await visit(url, async (page) => {
    await page.getByRole("alert").getByText("<b>").waitFor();
    save("s.pol", "scale(5) on x");
    await untilCell(page, "5");
    await page.getByText("Up to date").waitFor();
  });
});
