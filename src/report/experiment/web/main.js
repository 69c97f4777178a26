import { figures, listing, make, note, pageData, section, verbatim, verbatimList, worded } from "../../web/dom.js";
import { counted, fileName, grouped } from "../../web/format.js";
import { footer } from "../../web/zoom.js";
import { detectorPart } from "./detectors.js";
import { repairPart } from "./repairs.js";
import { scoreParts } from "./scores.js";

/** @import { Experiment, Findings } from "./types" */

const MOST_INPUTS = 2;

/** @param {string} text */
function warning(text) {
  return make("p", "warning", ...worded(`${text.charAt(0).toUpperCase()}${text.slice(1)}.`));
}

/** @param {Experiment} experiment */
function setUp({ window, seeds, firstSeed, features, isForecast }) {
  const cut = window ? `Windows of ${counted(window.size, "row")} slide by ${grouped(window.slide)}` : "One table";
  const naive = isForecast
    ? "is the target’s last clean value, if the model gets its past, and else its mean"
    : "uses the training rows’ targets and no feature";
  return note(
    `${cut}. ${seeds > 1 ? "Seeds count up from" : "The seed is"} ${firstSeed}.`,
    features.length > 0 && " The model learns from ",
    ...verbatimList(features),
    features.length > 0 && " in the first 67% of the rows, and is scored on the rest against the clean target.",
    features.length > 0 && ` The naive guess ${naive}.`,
  );
}

/**
 * @param {Experiment} experiment
 * @param {number} index
 */
function experimentSection(experiment, index) {
  const { name, aim, rows, windows, windowsUsed, param, levels, seeds, warnings } = experiment;
  const element = make(
    "section",
    "experiment",
    make("h2", "", verbatim(name), ": ", ...worded(aim)),
    setUp(experiment),
    figures([
      ["Rows", grouped(rows)],
      ["Windows", (windowsUsed < windows ? `${grouped(windowsUsed)} of ` : "") + grouped(windows)],
      param !== null && levels.length === 1 ? [`$${param}`, String(levels[0])] : ["Levels", grouped(levels.length)],
      ["Seeds", grouped(seeds)],
    ]),
    ...warnings.map(warning),
    ...scoreParts(experiment),
    detectorPart(experiment),
    repairPart(experiment),
  );
  element.id = `experiment-${index + 1}`;
  return element;
}

/** @param {Experiment[]} experiments */
function contents(experiments) {
  const link = (/** @type {Experiment} */ { name }, /** @type {number} */ index) =>
    Object.assign(make("a", "", verbatim(name)), { href: `#experiment-${index + 1}` });
  return make("nav", "", ...experiments.map(link));
}

/** @param {Findings} findings */
function showFindings({ scenario, inputs, set, warnings, experiments, version }) {
  document.title = fileName(scenario.name);
  const hasCharts = experiments.some(({ levels }) => levels.length > 1);
  const further = inputs.length - MOST_INPUTS;
  const names = verbatimList(inputs.slice(0, MOST_INPUTS).map(fileName));
  document.body.append(
    make(
      "header",
      "",
      make("h1", "", make("bdi", "", document.title)),
      note("on ", ...names, further > 0 && ` and ${grouped(further)} more`),
      experiments.length > 1 && contents(experiments),
      ...warnings.map(warning),
    ),
    make(
      "main",
      "",
      ...experiments.map(experimentSection),
      section("Scenario", listing(scenario.listing), set.length > 0 && note("Run with ", ...verbatimList(set))),
    ),
    footer(version, hasCharts),
  );
}

showFindings(/** @type {Findings} */ (pageData()));
