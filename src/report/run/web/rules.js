import { Chart, spanOf } from "../../web/chart.js";
import { make, note, section, table, verbatim } from "../../web/dom.js";
import { counted, extent, grouped, percent, place } from "../../web/format.js";
import { bars } from "../../web/marks.js";
import { isAtKey, keyName } from "./changes.js";
import { marksOf, tickChanges } from "./series.js";

/** @import { Change, Counts, Report, Scene, Timeline } from "./types" */

const BAR_CHART_HEIGHT = 84;

/** @param {Scene} scene */
export function rulesSection(scene) {
  const [{ axis, rules }, { view }] = [scene.report, scene];
  if (rules.items.length === 0) return section("Errors by rule", note("No rule ran."));
  const hasCharts = view.rules.some((rule) => rule.counts);
  /** @type {[string, string][]} */
  const headings = [
    ["Rule", "name"],
    ["Records", "number"],
    ["Share", "number"],
    [hasCharts ? `Records per ${extent(axis, view.timeline.width)}` : "", "over-time"],
  ];
  if (axis === "time" && hasCharts) headings.push(["By hour of day", "by-hour"]);
  const rows = view.rules.map(({ records, among, counts }, at) => {
    const { name = "", error } = rules.items[at] ?? {};
    return [
      make("div", "", verbatim(name), note(error)),
      grouped(records),
      `${percent(records, among.count)} of ${among.noun}`,
      counts ? overTime(scene, name, counts) : note(records === 0 ? "changed nothing" : "not charted"),
      counts && axis === "time" ? byHour(scene, name, counts) : undefined,
    ];
  });
  return section(
    "Errors by rule",
    make("div", "rules", table(headings, rows, "stacks")),
    rules.more > 0 && note(`And ${counted(rules.more, "more rule")}, which --summary lists.`),
  );
}

/**
 * @param {Report["axis"]} axis
 * @param {Timeline} timeline
 */
function middlesOfBars(axis, { starts, width }) {
  return starts.map((start) => start + (width - (axis === "row" ? 1 : 1e-6)) / 2);
}

/**
 * @param {Report["axis"]} axis
 * @param {Timeline} timeline
 */
export function spanOfBars(axis, timeline) {
  return spanOf(middlesOfBars(axis, timeline), timeline.width);
}

/**
 * @param {Scene} scene
 * @param {string} rule
 * @param {number} records
 * @param {number} rows
 */
function rate({ report, key }, rule, records, rows) {
  const where = key === undefined ? "" : ` at ${keyName(report, key)}`;
  return `${rule}${where}: ${counted(records, "record")} in ${counted(rows, "row")} (${percent(records, rows)})`;
}

/**
 * @param {Scene} scene
 * @param {string} rule
 * @param {Counts} counts
 */
function overTime(scene, rule, counts) {
  const [{ axis }, { timeline }] = [scene.report, scene.view];
  const isShown = (/** @type {Change} */ change) =>
    change.rule === rule && change.x !== Infinity && isAtKey(change, scene.key);
  const changes = scene.changes.flatMap((ofTrack) => ofTrack.filter(isShown)).sort((a, b) => a.x - b.x);
  return new Chart({
    label: `Records of ${rule} by ${axis}`,
    axis,
    height: BAR_CHART_HEIGHT,
    data: [middlesOfBars(axis, timeline), counts.bars],
    series: [bars("polluted", timeline.width)],
    marks: marksOf(scene.report, changes, false),
    over: (plot) => tickChanges(plot, changes),
    step: timeline.width,
    counts: true,
    zoom: scene.zoom,
    whole: scene.whole,
    isFault: (bar) => Boolean(counts.bars[bar]),
    describe: (bar) => [
      `${extent(axis, timeline.width)} from ${place(axis, timeline.starts[bar] ?? 0)}`,
      rate(scene, rule, counts.bars[bar] ?? 0, timeline.rows?.bars[bar] ?? 0),
    ],
  }).element;
}

/**
 * @param {Scene} scene
 * @param {string} rule
 * @param {Counts} counts
 */
function byHour(scene, rule, counts) {
  return new Chart({
    label: `Records of ${rule} by hour of day`,
    axis: "hour",
    height: BAR_CHART_HEIGHT,
    data: [counts.hours.map((_, hour) => hour), counts.hours],
    series: [bars("polluted", 1)],
    step: 1,
    counts: true,
    isFault: (hour) => Boolean(counts.hours[hour]),
    describe: (hour) => [
      `${hour}:00 to ${hour}:59`,
      rate(scene, rule, counts.hours[hour] ?? 0, scene.view.timeline.rows?.hours[hour] ?? 0),
    ],
  }).element;
}
