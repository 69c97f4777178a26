import { make, note, table, verbatim } from "../../web/dom.js";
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
  withSpread,
} from "./curves.js";

/** @import { Line } from "./curves.js" */
/** @import { Experiment, Repair } from "./types" */

/**
 * @param {Experiment} experiment
 * @param {Repair[]} repairs
 */
function repairTable(experiment, repairs) {
  const byLevel = levelCells(
    experiment,
    repairs.map(({ left }) => left),
    Math.min,
  );
  const row = (/** @type {Repair} */ one) => [
    one === experiment.repairs[0] ? make("em", "", one.name) : verbatim(one.name),
    make("b", "", experiment.levels.length > 1 ? fixed(overall(one.left)) : withSpread(one.left, 0)),
    ...[one.mae, one.rmse].map((error) => fixed(overall(error))),
    ...[one.unmended, one.harmed].map((share) => inPercent(overall(share))),
    ...byLevel(one.left),
  ];
  /** @type {[string, string][]} */
  const headings = [
    ["Preparation", "name"],
    ...figureColumns(["Error left", "MAE", "RMSE", "Unmended", "Harmed"]),
    ...levelColumns(experiment),
  ];
  return table(headings, repairs.map(row), "stacks");
}

/** @param {Experiment} experiment */
export function repairPart(experiment) {
  const [untouched] = experiment.repairs;
  if (!untouched) return undefined;
  const errorOf = (/** @type {Repair} */ one) => overall(one.left) ?? Number.MAX_VALUE;
  const repairs = [...experiment.repairs].sort((a, b) => errorOf(a) - errorOf(b));
  const highest = Math.max(1, ...repairs.map((one) => Math.max(...edge(one.left, 1).map((left) => left ?? 0))));
  const panelOf = (/** @type {Repair} */ one) => {
    /** @type {Line[]} */
    const lines = [
      { curve: untouched.left, colour: "muted", style: "dashed", label: untouched.name },
      { curve: one.left, colour: "polluted", style: "main", label: "error left" },
    ];
    return panel(experiment, [verbatim(one.name)], lines, [0, 1.06 * highest]);
  };
  const prepared = repairs.filter((one) => one !== untouched);
  return make(
    "div",
    "repairs",
    make("h3", "", "Repairs"),
    note(
      "The error left in all numbers is 1 for no action and 0 for a perfect repair. ",
      "MAE and RMSE are over the changed cells that hold a number. ",
      "Harmed is the share of clean cells that were changed.",
    ),
    repairTable(experiment, repairs),
    experiment.levels.length > 1 && panels(prepared, panelOf),
  );
}
