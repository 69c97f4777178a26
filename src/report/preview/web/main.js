import { ReportPage } from "../../run/web/report.js";
import { make, pageData } from "../../web/dom.js";
import { Server } from "../../web/live.js";
import { controlPanel } from "./controls.js";

/** @import { Run } from "./types" */

const server = new Server(/** @type {Run} */ (pageData()).revision);
const [page, controls] = [new ReportPage(), controlPanel(update)];
const [fault, warnings] = [Object.assign(make("pre", "fault"), { role: "alert" }), make("pre", "warning diagnostics")];
/** The revision and the values of the last run. */
let shown = "";
let isRunning = false;

/** @param {string | undefined} revision */
function runOf(revision, values = controls.values()) {
  return JSON.stringify([revision, values]);
}

/** Runs one at a time, until the page shows the latest scenario with the latest values. */
async function update() {
  if (isRunning) return;
  isRunning = true;
  while (server.latest && runOf(server.latest) !== shown) {
    server.announce("Running");
    const [values, asked] = [controls.values(), server.latest];
    const run = /** @type {Run | undefined} */ (await server.data(values));
    if (server.latest === asked) server.latest = run?.revision;
    if (!run) break;
    shown = runOf(run.revision, values);
    if (run.controls) controls.show(run.controls);
    if (run.report) page.show(run.report);
    if (run.report) warnings.textContent = run.warnings?.join("\n\n") ?? "";
    fault.textContent = run.fault?.trimEnd() ?? "";
  }
  isRunning = false;
  server.announce(fault.textContent ? "Failed" : "Up to date");
}

page.toolbar.prepend(make("div", "preview", controls.element, server.status));
page.toolbar.after(warnings);
document.body.append(fault);
update();
server.follow(0, update);
