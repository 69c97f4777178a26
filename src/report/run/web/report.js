import { figures, listing, make, note, section, verbatim, verbatimList } from "../../web/dom.js";
import { counted, fileName, grouped } from "../../web/format.js";
import { allKeys, keyChoice, Menu } from "../../web/menu.js";
import { footer, Zoom } from "../../web/zoom.js";
import { changesOf } from "./changes.js";
import { columnsSection } from "./columns.js";
import { rulesSection, spanOfBars } from "./rules.js";
import { spanOfSeries } from "./series.js";

/** @import { Change, KeyCount, Report, View } from "./types" */

const MOST_INPUTS = 2;

/** A report that can be replaced by that of another run, and keeps the reader's key and zoom. */
export class ReportPage {
  #zoom = new Zoom();
  /** @type {Zoom["span"]} An edit may take the event time away, and the next bring it back. */
  #spanOfOtherAxis;
  /** @type {Menu<number | undefined>} */
  #menu = new Menu(() => this.#showKey());
  /** @type {{report: Report, changes: Change[][]} | undefined} */
  #shown;
  #header = make("header", "");
  #zone = note();
  #main = make("main", "");
  #footer = make("div", "");
  toolbar = make("div", "toolbar", this.#menu.element, this.#zone, this.#zoom.resetButton());

  constructor() {
    this.#menu.offer([], []);
    document.body.append(this.#header, this.toolbar, this.#main, this.#footer);
  }

  /** @param {Report} report */
  show(report) {
    if (this.#shown && report.axis !== this.#shown.report.axis) {
      const span = this.#spanOfOtherAxis;
      this.#spanOfOtherAxis = this.#zoom.span;
      this.#zoom.set(span);
    }
    this.#shown = { report, changes: report.tracks.map(changesOf) };
    const title = report.scenario.name === "-e" ? "pol run" : fileName(report.scenario.name);
    document.title = `${title}, seed ${report.seed}`;
    this.#header.replaceChildren(make("h1", "", make("bdi", "", title)), inputsNote(report));
    this.#menu.offer(verbatimList(report.keys.columns), keyGroups(report));
    this.#zone.textContent = report.axis === "time" ? `Times are in ${report.zone}` : "";
    this.#footer.replaceChildren(footer(report.version, report.all.records > 0));
    this.#showKey();
  }

  #showKey() {
    if (!this.#shown) return;
    const [{ report, changes }, key] = [this.#shown, this.#menu.chosen];
    const view = report.byKey[key ?? -1] ?? report.all;
    const { series } = report.all.tracks.find((track) => track) ?? {};
    const whole = series ? spanOfSeries(report.axis, series) : spanOfBars(report.axis, report.all.timeline);
    const drops = changes.at(-1)?.filter(({ effect }) => effect === "drop") ?? [];
    const scene = { report, view, key, changes, drops, whole, zoom: this.#zoom };
    const parts = [totals(report, view), columnsSection(scene), rulesSection(scene), scenarioSection(report)];
    this.#main.replaceChildren(...parts);
  }
}

/**
 * It starts on the whole, as any one key would hide the errors of the others.
 * @param {Report} report
 * @returns {import("../../web/menu.js").Group<number | undefined>[]}
 */
function keyGroups({ keys, byKey }) {
  /** @type {(heading: string, all: KeyCount, isHit: boolean) => import("../../web/menu.js").Group<number>} */
  const group = (heading, { count, hasMore }, isHit) => {
    const choices = byKey.flatMap((view, at) =>
      view.records > 0 === isHit ? keyChoice(keys.labels[at] ?? "", at) : [],
    );
    const whole = hasMore ? " of many" : choices.length < count ? ` of ${grouped(count)}` : "";
    return [`${heading} (${choices.length}${whole})`, choices];
  };
  return [allKeys(undefined), group("With changes", keys.hit, true), group("Without changes", keys.spared, false)];
}

/** @param {Report} report */
function inputsNote({ inputs }) {
  const further = inputs.items.length + inputs.more - MOST_INPUTS;
  const names = verbatimList(inputs.items.slice(0, MOST_INPUTS).map(fileName));
  return note("on ", ...names, further > 0 && ` and ${grouped(further)} more`);
}

/**
 * @param {Report} report
 * @param {View} view
 */
function totals(report, view) {
  /** @type {[string, string][]} */
  const counts = [
    ["Rows in", grouped(view.rowsIn)],
    ["Rows out", grouped(view.rowsOut)],
    ["Cells changed", grouped(view.changedCells)],
    ["Log records", grouped(view.records)],
    ["Seed", report.seed],
  ];
  if (report.byKey.length > 0 && view === report.all) {
    counts.splice(4, 0, ["Keys hit", grouped(report.keys.hit.count) + (report.keys.hit.hasMore ? "+" : "")]);
  }
  const leftOut = [
    report.badRows > 0 && counted(report.badRows, "bad row"),
    view.timelessRows > 0 && `${counted(view.timelessRows, "row")} without an event time`,
  ].filter(Boolean);
  const warnings = [
    view.rowsIn === 0 && "The input has no rows.",
    leftOut.length > 0 && `The charts leave out ${leftOut.join(" and ")}.`,
    view.isLate && "There are so many keys that this one was followed only from its first change.",
    ...report.warnings.items,
  ];
  return make(
    "div",
    "totals",
    figures(counts),
    ...warnings.map((text) => text !== false && make("p", "warning", text)),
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
