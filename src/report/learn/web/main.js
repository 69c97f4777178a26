import { legend, listing, make, note, pageData, section, verbatim, worded } from "../../web/dom.js";
import { counted, duration, tick } from "../../web/format.js";

/** @import { Figure, Learned, Rule } from "./types" */

/** A generated share that is off by more than this factor is pointed out. */
const FAR_OFF = 1.5;

/**
 * @param {Figure["unit"]} unit
 * @param {number | null} value
 */
function shown(unit, value) {
  if (value === null) return "none";
  if (unit === "seconds") return duration(value);
  return unit === "share" ? `${Number((100 * value).toPrecision(3))}%` : tick(Number(value.toPrecision(3)));
}

/** @param {Figure} figure */
function pairedBars({ title, unit, rows }) {
  const longest = Math.max(...rows.flatMap(({ real, generated }) => [real ?? 0, generated ?? 0])) || 1;
  const bar = (/** @type {string} */ side, /** @type {number | null} */ value) => {
    const fill = make("i", "");
    fill.style.width = `${(70 * (value ?? 0)) / longest}%`;
    return make("div", `bar ${side}`, fill, shown(unit, value));
  };
  const pairs = rows.flatMap(({ label, real, generated }) => [
    make("dt", "", make("bdi", "", label)),
    make("dd", "", bar("real", real), bar("generated", generated)),
  ]);
  return make("figure", "", make("figcaption", "note", title), make("dl", "pairs", ...pairs));
}

/** @param {Rule} rule */
function ruleCard({ name, evidence, figures }) {
  const { real, generated } = figures[0]?.rows[0] ?? {};
  const ratio = (generated ?? 0) / (real ?? 1);
  const isOff = ratio > FAR_OFF || ratio < 1 / FAR_OFF;
  return make(
    "article",
    "rule",
    make("h3", "", verbatim(name)),
    note(...worded(evidence)),
    isOff &&
      make("p", "warning", "These runs are far from the real share. A few long episodes vary much from run to run."),
    make("div", "compared", ...figures.map(pairedBars)),
  );
}

/** @param {Learned} learned */
function showLearned({ version, overview, seeds, rules, notes, moreNotes, listing: pieces }) {
  const items = notes.map((text) => make("li", "", ...worded(text)));
  const key = legend([
    ["area", "clean", "Real"],
    ["area", "polluted", `Generated: ${counted(seeds, "run")} of the scenario on the same rows`],
  ]);
  document.body.append(
    make("header", "", make("h1", "", document.title), note(...worded(overview))),
    make(
      "main",
      "",
      section(
        "Rules",
        rules.length > 0 ? key : note("No fault was found often enough for a rule."),
        ...rules.map(ruleCard),
      ),
      section(
        "Not explained",
        items.length > 0 ? make("ul", "notes", ...items) : note("Each fault that was found has a rule."),
        moreNotes > 0 && note(`There are ${counted(moreNotes, "more such note")}.`),
      ),
      section("Scenario", listing(pieces)),
    ),
    make("footer", "note", `Made by pol ${version}.`),
  );
}

showLearned(/** @type {Learned} */ (pageData()));
