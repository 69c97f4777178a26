import { legend, make, note, table, verbatim } from "../../web/dom.js";
import { Menu } from "../../web/menu.js";
import {
  edge,
  figureColumns,
  fixed,
  inPercent,
  levelCells,
  levelColumns,
  overall,
  panel,
  panels,
  ranked,
  withSpread,
} from "./curves.js";

/** @import { Line } from "./curves.js" */
/** @import { Candidate, Experiment } from "./types" */

/**
 * @typedef {object} Field
 * @property {Experiment} experiment
 * @property {Candidate} clean
 * @property {Candidate} idle No action.
 * @property {Candidate} naive
 * @property {Candidate[]} preparations
 * @property {"full" | "score"} measure
 */

/**
 * One scale for all. A few scores far below the rest are cut off, as R² has no floor.
 * @param {Field} field
 * @returns {[number, number]}
 */
function scaleOf({ clean, idle, preparations, measure }) {
  const known = (/** @type {Candidate[]} */ some) =>
    some
      .flatMap((one) => [...edge(one[measure], -1), ...edge(one[measure], 1)])
      .filter((value) => value !== null)
      .sort((a, b) => a - b);
  const all = known([clean, idle, ...preparations]);
  const [least, quartile, greatest] = [all[0] ?? 0, all[all.length >> 2] ?? 0, all.at(-1) ?? 1];
  const usual = Math.min(quartile, Math.max(known([clean, idle])[0] ?? 0, -1));
  const low = Math.max(least, usual - 2 * Math.max(greatest - usual, 0.1));
  const margin = 0.06 * (greatest - low) || 0.01;
  return [low - margin, greatest + margin];
}

/**
 * The mean over the levels as a dot, between marks for no action and for clean data.
 * @param {Field} field
 * @returns {(candidate: Candidate) => HTMLElement}
 */
function gauges(field) {
  const { clean, idle, preparations, measure } = field;
  const means = [clean, idle, ...preparations].map((one) => overall(one[measure])).filter((mean) => mean !== null);
  const [low, high] = [Math.max(Math.min(...means), scaleOf(field)[0]), Math.max(...means)];
  const mark = (/** @type {string} */ kind, /** @type {Candidate} */ candidate) => {
    const [element, mean] = [make("i", kind), overall(candidate[measure])];
    element.style.left = `${100 * Math.min(Math.max(((mean ?? low) - low) / (high - low || 1), 0), 1)}%`;
    return mean !== null && element;
  };
  return (one) => make("div", "gauge", mark("idle", idle), mark("clean", clean), mark("own", one));
}

/** @param {Field} field */
function ranking(field) {
  const { experiment, clean, idle, naive, preparations, measure } = field;
  const { levels, leastBase } = experiment;
  const [gauge, best] = [gauges(field), overall(clean[measure])];
  const hasMean = levels.length > 1;
  const rivals = ranked([idle, ...preparations, naive], (one) => one[measure]);
  const byLevel = levelCells(
    experiment,
    rivals.map((one) => one[measure]),
    Math.max,
  );
  const errors = measure === "full" && overall(clean.mae) !== null ? /** @type {const} */ (["mae", "rmse"]) : [];
  const row = (/** @type {Candidate} */ one, /** @type {number} */ rank) => {
    const [curve, mean] = [one[measure], overall(one[measure])];
    const change = mean === null || best === null || best < leastBase ? null : (mean - best) / best;
    return [
      rank > 0 && String(rank),
      [clean, idle, naive].includes(one) ? make("em", "", one.name) : verbatim(one.name),
      gauge(one),
      make("b", "", hasMean ? fixed(mean) : withSpread(curve, 0)),
      (change !== null && change > 0 ? "+" : "") + inPercent(change),
      inPercent(overall(one.predicted)),
      ...errors.map((error) => fixed(overall(one[error]))),
      ...byLevel(curve),
    ];
  };
  /** @type {[string, string][]} */
  const headings = [
    ["", "number rank"],
    ["Preparation", "name"],
    ["", "place"],
    [hasMean ? "Mean" : "Score", "number"],
    ["Against clean", "number"],
    ["Predicted", "number"],
    ...figureColumns(errors.map((error) => error.toUpperCase())),
    ...levelColumns(experiment),
  ];
  return table(headings, [clean, ...rivals].map(row), "stacks");
}

/** @param {Field} field */
function scorePanels(field) {
  const { experiment, clean, idle, preparations, measure } = field;
  const scale = scaleOf(field);
  /** @type {(one: Candidate, shown: Candidate[]) => HTMLElement} */
  const panelOf = (one, shown) => {
    /** @type {Line[]} */
    const lines = [
      ...shown.map((other) => /** @type {Line} */ ({ curve: other[measure], colour: "rule", style: "faint" })),
      { curve: idle[measure], colour: "muted", style: "dashed", label: idle.name },
      { curve: clean[measure], colour: "clean", style: "dashed", label: clean.name },
      { curve: one[measure], colour: "polluted", style: "main", label: "score" },
    ];
    return panel(experiment, [verbatim(one.name)], lines, scale);
  };
  return panels(preparations.length > 0 ? ranked(preparations, (one) => one[measure]) : [idle], panelOf);
}

/** @param {Field} field */
function scoresOf(field) {
  const hasLevels = field.experiment.levels.length > 1;
  /** @type {Parameters<typeof legend>[0]} */
  const marks = [
    [hasLevels ? "line" : "dot", "polluted", "the preparation"],
    ["dashes", "clean", "clean data"],
    ["dashes", "muted", "no action"],
    ["area", "polluted-area", "± one standard deviation over the seeds"],
    ["line", "rule", "the others"],
  ];
  const key = hasLevels && note("The best score at each level is marked.");
  const parts = [make("div", "ranking", ranking(field), key), legend(hasLevels ? marks : marks.slice(0, 3))];
  return hasLevels ? [...parts, scorePanels(field)] : parts;
}

/**
 * @param {Experiment} experiment
 * @param {Candidate[]} dropping
 */
function sharePart(experiment, dropping) {
  const least = Math.min(...dropping.map((one) => Math.min(...one.predicted.means.map((share) => share ?? 1))));
  const margin = 0.08 * (1 - least);
  const panelOf = (/** @type {Candidate} */ { name, predicted }) => {
    /** @type {Line} */
    const line = { curve: predicted, colour: "polluted", style: "main", label: "predicted" };
    return panel(experiment, [verbatim(name)], [line], [least - margin, 1 + margin], inPercent);
  };
  return make(
    "div",
    "shares",
    make("h3", "", "Share of test rows predicted"),
    note("The others predict every row."),
    panels(dropping, panelOf),
  );
}

/** @param {Experiment} experiment */
export function scoreParts(experiment) {
  const [clean, idle, ...preparations] = experiment.candidates;
  const naive = preparations.pop();
  if (!clean || !idle || !naive) return [];
  const dropping = [idle, ...preparations].filter((one) => one.predicted.means.some((share) => (share ?? 1) < 1));
  const body = make("div", "scores");
  /** @type {Menu<Field["measure"]>} */
  const menu = new Menu(() => show());
  /** @type {import("../../web/menu.js").Choice<Field["measure"]>[]} */
  const choices = [
    { id: "full", text: "all test rows", item: "full" },
    { id: "score", text: "the rows that are kept", item: "score" },
  ];
  menu.offer(["Score on"], [["", choices]]);
  const show = () => {
    const measure = menu.chosen ?? "full";
    body.replaceChildren(...scoresOf({ experiment, clean, idle, naive, preparations, measure }));
  };
  show();
  const caution = "Dropping flatters a score of the kept rows. On all rows, a dropped one is predicted as it came.";
  return [
    make("h3", "", "Scores"),
    dropping.length > 0 && note(menu.element, make("br", ""), caution),
    body,
    dropping.length > 0 && experiment.levels.length > 1 && sharePart(experiment, dropping),
  ];
}
