import { Chart, colour } from "../../web/chart.js";
import { make, note } from "../../web/dom.js";

/** @import { Child } from "../../web/dom.js" */
/** @import { Curve, Experiment } from "./types" */

/**
 * @typedef {object} Line
 * @property {Curve} curve
 * @property {string} colour
 * @property {"main" | "plain" | "dashed" | "faint"} style The main one has its spread.
 * @property {string} [label] Without one it is not in the tip.
 */

const MOST_PANELS = 48;
const MOST_AXIS_CHARACTERS = 12;

/**
 * @param {number | null | undefined} value
 * @param {number} digits
 */
export function fixed(value, digits = 3) {
  if (typeof value !== "number") return "–";
  return Math.abs(value) < 1e4 ? value.toFixed(digits) : value.toExponential(1);
}

/** @param {number | null | undefined} share */
export function inPercent(share) {
  return typeof share === "number" ? `${fixed(100 * share, 1)}%` : "–";
}

/**
 * @param {Curve} curve
 * @param {number} level
 */
export function withSpread({ means, stds }, level) {
  return fixed(means[level]) + (typeof stds[level] === "number" ? ` ±\u00a0${fixed(stds[level])}` : "");
}

/**
 * Over the levels. Leaving out one that has no figure would favour the curve, so there is no mean then.
 * @param {Curve} curve
 */
export function overall({ means }) {
  const known = means.filter((mean) => mean !== null);
  return known.length === means.length ? known.reduce((sum, mean) => sum + mean, 0) / known.length : null;
}

/**
 * The best first.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Curve} curveOf
 */
export function ranked(items, curveOf) {
  const rank = (/** @type {T} */ item) => overall(curveOf(item)) ?? -Number.MAX_VALUE;
  return [...items].sort((a, b) => rank(b) - rank(a));
}

/**
 * @param {Experiment} experiment
 * @returns {[string, string][]}
 */
export function levelColumns({ param, levels }) {
  return levels.length > 1 ? levels.map((level) => [`$${param} = ${level}`, "number level"]) : [];
}

/**
 * Gives the cells of a curve's levels, in which the best of the rivals is marked. Where all are alike, none is.
 * @param {Experiment} experiment
 * @param {Curve[]} rivals
 * @param {(...values: number[]) => number} pick
 * @returns {(curve: Curve) => Child[]}
 */
export function levelCells({ levels }, rivals, pick) {
  const best = levels.map((_, at) => {
    const means = rivals.flatMap(({ means }) => means[at] ?? []);
    return new Set(means).size > 1 ? pick(...means) : undefined;
  });
  const cell = (/** @type {Curve} */ curve, /** @type {number} */ at) =>
    rivals.includes(curve) && curve.means[at] === best[at]
      ? Object.assign(make("mark", "", withSpread(curve, at)), { title: "The best at this level" })
      : withSpread(curve, at);
  return (curve) => (levels.length > 1 ? levels.map((_, at) => cell(curve, at)) : []);
}

/**
 * @param {string[]} headings
 * @returns {[string, string][]}
 */
export function figureColumns(headings) {
  return headings.map((heading) => [heading, "number"]);
}

/**
 * @param {Curve} curve
 * @param {number} side
 */
export function edge({ means, stds }, side) {
  return means.map((mean, at) => (mean === null ? null : mean + side * (stds[at] ?? 0)));
}

/**
 * @param {Line} line
 * @returns {uPlot.Series}
 */
function seriesOf(line) {
  const [stroke, { style }] = [colour(line.colour), line];
  return {
    stroke,
    width: { main: 2, plain: 1.5, dashed: 1.5, faint: 1 }[style],
    dash: style === "dashed" ? [5, 4] : [],
    points: { show: style === "main" || style === "plain", size: style === "main" ? 6 : 4, stroke, fill: stroke },
  };
}

/**
 * One small chart against the level. Later lines lie on top.
 * @param {Experiment} experiment
 * @param {Child[]} caption
 * @param {Line[]} lines
 * @param {[number, number]} range
 * @param {(share: number | null | undefined) => string} [format] For figures without a spread.
 */
export function panel({ param, levels }, caption, lines, range, format) {
  const main = lines.find(({ style }) => style === "main");
  const edges = main ? [edge(main.curve, 1), edge(main.curve, -1)] : [];
  const heading = make("figcaption", "", ...caption);
  const told = lines.filter(({ label }) => label).reverse();
  const chart = new Chart({
    label: `${heading.textContent}, against $${param}`,
    axis: levels.map((level) => level.slice(0, MOST_AXIS_CHARACTERS)),
    height: 170,
    step: 0.6,
    data: [levels.map((_, at) => at), ...edges, ...lines.map(({ curve }) => curve.means)],
    series: [...edges.map(() => ({ stroke: "transparent", points: { show: false } })), ...lines.map(seriesOf)],
    bands: main ? [{ series: [1, 2], fill: colour(`${main.colour}-area`) }] : [],
    range: () => range,
    ...(format ? { formatValue: (value) => format(value).replace(".0%", "%") } : {}),
    describe: (at) => [
      `$${param} = ${levels[at]}`,
      ...told.map(({ label, curve }) => `${label}: ${format?.(curve.means[at]) ?? withSpread(curve, at)}`),
    ],
  });
  return make("figure", "", heading, chart.element);
}

/**
 * Small charts on one scale stay readable where many lines in one chart would not.
 * @template T
 * @param {T[]} items
 * @param {(item: T, shown: T[]) => HTMLElement} panelOf
 */
export function panels(items, panelOf) {
  const shown = items.slice(0, MOST_PANELS);
  return make(
    "div",
    "",
    make("div", "panels", ...shown.map((item) => panelOf(item, shown))),
    shown.length < items.length && note(`Only the first ${MOST_PANELS} are drawn.`),
  );
}
