import { figures, listing, make, note, pageData, section, verbatim, verbatimList } from "../../web/dom.js";
import { counted, fileName, grouped } from "../../web/format.js";
import { columnsSection } from "./columns.js";
import { rulesSection } from "./rules.js";

/** @import { Report } from "./types" */

const MOST_INPUTS = 2;

/**
 * @param {Report} report
 * @param {string} title
 */
function heading(report, title) {
  const { inputs, badRows, timelessRows } = report;
  const further = inputs.items.length + inputs.more - MOST_INPUTS;
  /** @type {[string, string][]} */
  const counts = [
    ["Rows in", grouped(report.rowsIn)],
    ["Rows out", grouped(report.rowsOut)],
    ["Cells changed", grouped(report.changedCells)],
    ["Log records", grouped(report.records)],
    ["Seed", report.seed],
  ];
  const leftOut = [
    badRows > 0 && counted(badRows, "bad row"),
    timelessRows > 0 && `${counted(timelessRows, "row")} without an event time`,
  ].filter(Boolean);
  return make(
    "header",
    "",
    make("h1", "", make("bdi", "", title)),
    note(
      "on ",
      ...verbatimList(inputs.items.slice(0, MOST_INPUTS).map(fileName)),
      further > 0 && ` and ${grouped(further)} more`,
    ),
    figures(counts),
    report.rowsIn === 0 && make("p", "warning", "The input has no rows."),
    leftOut.length > 0 && make("p", "warning", `The charts leave out ${leftOut.join(" and ")}.`),
    ...report.warnings.items.map((warning) => make("p", "warning", warning)),
  );
}

/** @param {Report} report */
function scenarioSection({ scenario, params, only, seed, inputs }) {
  const settings = params.items.map(({ name, value }) => `$${name} = ${value}`);
  return section(
    "Scenario",
    listing(scenario.listing),
    note("Run with ", ...verbatimList([`seed ${seed}`, ...settings]), params.more > 0 && ", …"),
    only !== null && note("Only these ran: ", ...verbatimList(only)),
    make(
      "details",
      "",
      make("summary", "note", "Inputs"),
      ...inputs.items.map((input) => note(verbatim(input))),
      inputs.more > 0 && note(`And ${grouped(inputs.more)} more.`),
    ),
  );
}

/** @param {Report} report */
function showReport(report) {
  const title = report.scenario.name === "-e" ? "pol run" : fileName(report.scenario.name);
  document.title = `${title}, seed ${report.seed}`;
  document.body.append(
    heading(report, title),
    make("main", "", columnsSection(report), rulesSection(report), scenarioSection(report)),
    make("footer", "note", `Drag across a chart to zoom, and double-click to go back. Made by pol ${report.version}.`),
  );
}

showReport(/** @type {Report} */ (pageData()));
