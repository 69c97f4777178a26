import { chartElement } from "../../web/chart.js";
import { make, note, section, table, verbatim } from "../../web/dom.js";
import { counted, extent, grouped, percent, place } from "../../web/format.js";
import { bars } from "../../web/marks.js";

/** @import { Counts, Report, Rule } from "./types" */

const BAR_CHART_HEIGHT = 84;

/** @param {Report} report */
export function rulesSection(report) {
  const { axis, rules, timeline } = report;
  if (rules.items.length === 0) return section("Errors by rule", note("No rule ran."));
  const hasCharts = rules.items.some((rule) => rule.counts);
  /** @type {[string, string][]} */
  const headings = [
    ["Rule", "name"],
    ["Records", "number"],
    ["Share", "number"],
    [hasCharts ? `Records per ${extent(axis, timeline.width)}` : "", "over-time"],
  ];
  if (axis === "time" && hasCharts) headings.push(["By hour of day", "by-hour"]);
  const rows = rules.items.map((rule) => [
    make("div", "", verbatim(rule.name), note(rule.error)),
    grouped(rule.records),
    `${percent(rule.records, rule.among.count)} of ${rule.among.noun}`,
    rule.counts ? overTime(report, rule, rule.counts) : note(rule.records === 0 ? "changed nothing" : "not charted"),
    rule.counts && axis === "time" ? byHour(report, rule, rule.counts) : undefined,
  ]);
  return section(
    "Errors by rule",
    make("div", "rules", table(headings, rows)),
    rules.more > 0 && note(`And ${counted(rules.more, "more rule")}, which --summary lists.`),
  );
}

/**
 * @param {number} records
 * @param {number} rows
 */
function rate(records, rows) {
  return `${counted(records, "record")} in ${counted(rows, "row")} (${percent(records, rows)})`;
}

/**
 * @param {Report} report
 * @param {Rule} rule
 * @param {Counts} counts
 */
function overTime({ axis, timeline: { starts, width, rows } }, rule, counts) {
  const middle = (axis === "row" ? width - 1 : width) / 2;
  return chartElement({
    label: `Records of ${rule.name} by ${axis}`,
    axis,
    height: BAR_CHART_HEIGHT,
    data: [starts.map((start) => start + middle), counts.bars],
    series: [bars("error", width)],
    step: width,
    counts: true,
    group: "rules",
    describe: (bar) => [`from ${place(axis, starts[bar] ?? 0)}`, rate(counts.bars[bar] ?? 0, rows.bars[bar] ?? 0)],
  });
}

/**
 * @param {Report} report
 * @param {Rule} rule
 * @param {Counts} counts
 */
function byHour({ timeline: { rows } }, rule, counts) {
  return chartElement({
    label: `Records of ${rule.name} by hour of day`,
    axis: "hour",
    height: BAR_CHART_HEIGHT,
    data: [counts.hours.map((_, hour) => hour), counts.hours],
    series: [bars("error", 1)],
    step: 1,
    counts: true,
    describe: (hour) => [`${hour}:00 to ${hour}:59`, rate(counts.hours[hour] ?? 0, rows.hours[hour] ?? 0)],
  });
}
