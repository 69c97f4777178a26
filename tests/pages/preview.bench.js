// Times `pol preview` from the save of a scenario to the frame that shows it. The scenario is that of the manual's
// picture, with another seed each time.
// Usage: node tests/pages/preview.bench.js PATH/TO/pol BEIJING_STATION.csv

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

const SAVES = 15;

const [program = "", input = ""] = process.argv.slice(2);
const manual = readFileSync(new URL("../../docs/reference/report.md", import.meta.url), "utf8");
const [, rules = ""] = /```pol\nseed 42\n(.*?)```/s.exec(manual) ?? [];
const folder = mkdtempSync(join(tmpdir(), "pol-preview-"));
const scenario = join(folder, "beijing.pol");
writeFileSync(scenario, rules);

const pol = spawn(program, ["preview", scenario, input, "--port", "0"], { stdio: ["ignore", "ignore", "pipe"] });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
try {
  const [said] = await once(pol.stderr, "data");
  const page = await browser.newPage();
  await page.goto(/http:\S+/.exec(said)?.[0] ?? String(said));
  await page.locator("canvas").first().waitFor();
  const times = [];
  for (let seed = 1; seed <= SAVES; seed++) {
    const start = Date.now();
    writeFileSync(scenario, `seed ${seed}\n${rules}`);
    const end = await page.evaluate(async (title) => {
      const frame = () => new Promise(requestAnimationFrame);
      while (!document.title.endsWith(title) || !document.querySelector("canvas")) await frame();
      await frame();
      return Date.now();
    }, `seed ${seed}`);
    times.push(end - start);
  }
  times.sort((a, b) => a - b);
  console.log(`From save to picture: median ${times[SAVES >> 1]} ms, slowest ${times.at(-1)} ms, of ${SAVES} saves`);
} finally {
  await browser.close();
  pol.kill("SIGINT");
  rmSync(folder, { recursive: true });
}
