import { legend, make, note, table, verbatim } from "../../web/dom.js";
import {
  figureColumns,
  fixed,
  levelCells,
  levelColumns,
  overall,
  panel,
  panels,
  ranked,
  withSpread,
} from "./curves.js";

/** @import { Line } from "./curves.js" */
/** @import { Detector, Experiment } from "./types" */

/** @param {Detector} detector */
function users({ preparations: [first = "", ...others] }) {
  return make("span", "note", " in ", verbatim(first), others.length > 0 && ` and ${others.length} more`);
}

/**
 * @param {Experiment} experiment
 * @param {Detector[]} detectors
 */
function gradeTable(experiment, detectors) {
  const { levels } = experiment;
  const byLevel = levelCells(
    experiment,
    detectors.map(({ f1 }) => f1),
    Math.max,
  );
  const row = (/** @type {Detector} */ one) => [
    make("span", "", verbatim(one.name), users(one)),
    fixed(overall(one.precision)),
    fixed(overall(one.recall)),
    make("b", "", levels.length > 1 ? fixed(overall(one.f1)) : withSpread(one.f1, 0)),
    ...one.areas.map((area) => fixed(overall(area))),
    ...byLevel(one.f1),
  ];
  /** @type {[string, string][]} */
  const headings = [
    ["Step", "name"],
    ...figureColumns(["Precision", "Recall", "F1", "AUC-ROC", "AUC-PR", "VUS-ROC", "VUS-PR"]),
    ...levelColumns(experiment),
  ];
  return table(headings, detectors.map(row), "stacks");
}

/** @param {Experiment} experiment */
export function detectorPart(experiment) {
  const [detectors, hasLevels] = [ranked(experiment.detectors, ({ f1 }) => f1), experiment.levels.length > 1];
  if (detectors.length === 0) return undefined;
  const panelOf = (/** @type {Detector} */ one) => {
    /** @type {Line[]} */
    const lines = [
      { curve: one.areas[3], colour: "muted", style: "dashed", label: "VUS-PR" },
      { curve: one.recall, colour: "keyword", style: "plain", label: "recall" },
      { curve: one.precision, colour: "clean", style: "plain", label: "precision" },
      { curve: one.f1, colour: "polluted", style: "main", label: "F1" },
    ];
    return panel(experiment, [verbatim(one.name), users(one)], lines, [-0.04, 1.04]);
  };
  const marks = legend([
    ["line", "polluted", "F1"],
    ["line", "clean", "precision"],
    ["line", "keyword", "recall"],
    ["dashes", "muted", "VUS-PR"],
  ]);
  return make(
    "div",
    "detectors",
    make("h3", "", "Detectors"),
    note("Flags and scores against the rows that the rules changed.", hasLevels && " The means, and F1 at each level."),
    gradeTable(experiment, detectors),
    hasLevels && marks,
    hasLevels && panels(detectors, panelOf),
  );
}
