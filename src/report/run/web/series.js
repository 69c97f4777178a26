import { chartElement, colour } from "../../web/chart.js";
import { counted, duration, extent, grouped, place, tick } from "../../web/format.js";
import { bars, dots, line, stripes } from "../../web/marks.js";

/** @import { Bucket, Column, Extent, PackedBucket, Report, Series } from "./types" */

/** Beyond this, the span of an axis would overflow. */
const HIGHEST = 1e300;

/**
 * @param {PackedBucket} packed
 * @returns {Bucket}
 */
function decode(packed) {
  const [x, rows, least, greatest] = packed;
  /** @type {Extent} */
  const clean = [least, greatest];
  if (packed.length === 4) {
    return { x, rows, clean, polluted: clean, errors: [null, null], changed: 0, blanked: 0, dropped: 0, inEpisode: 0 };
  }
  const [, , , , low, high, lowError, highError, changed, blanked, dropped, inEpisode] = packed;
  return { x, rows, clean, polluted: [low, high], errors: [lowError, highError], changed, blanked, dropped, inEpisode };
}

/** @param {Series} series */
export function changedIn(series) {
  return series.buckets.reduce((sum, bucket) => sum + decode(bucket).changed, 0);
}

/**
 * The usual distance between buckets, which for single rows is more than their width.
 * @param {number[]} places
 * @param {number} width
 */
function stepOf(places, width) {
  const gaps = places.slice(1).map((x, index) => x - (places[index] ?? x));
  return Math.max(gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1] ?? 1, width);
}

/**
 * Clean against polluted or, for a column without values to plot, the count of changed cells.
 * @param {Report["axis"]} axis
 * @param {Column} column
 * @param {Series} series
 * @param {{height: number, group?: string}} layout
 */
export function seriesChart(axis, column, series, layout) {
  const buckets = series.buckets.map(decode);
  const places = buckets.map((bucket) => bucket.x);
  const [step, isText] = [stepOf(places, series.width), column.type === "text"];
  /** @param {(bucket: Bucket) => number} count */
  const shares = (count) => buckets.map((bucket) => count(bucket) / bucket.rows);
  const episodes = shares((bucket) => bucket.inEpisode);
  const absences = shares((bucket) => bucket.dropped + (isText ? 0 : bucket.blanked));
  return chartElement({
    ...layout,
    ...(isText ? changeMarks(buckets, places, step) : valueMarks(buckets, places)),
    label: `${column.name}: ${isText ? "changed cells" : "clean and polluted values"} by ${axis}`,
    axis,
    step,
    formatValue: column.type === "time" ? duration : tick,
    describe: (index) => (buckets[index] ? describeBucket(axis, column, series.width, buckets[index]) : []),
    under: (plot) => stripes(plot, { name: "episode", shares: episodes, step }),
    over: (plot) => stripes(plot, { name: "absent", shares: absences, step, height: 7 }),
  });
}

/** @typedef {Pick<import("../../web/chart.js").Chart, "data" | "series" | "bands" | "counts">} Marks */

/**
 * @param {Bucket[]} buckets
 * @param {number[]} places
 * @param {number} step
 * @returns {Marks}
 */
function changeMarks(buckets, places, step) {
  return { data: [places, buckets.map((bucket) => bucket.changed)], series: [bars("error", step)], counts: true };
}

/**
 * The clean values lie on top, so the polluted ones show just where they differ.
 * @param {Bucket[]} buckets
 * @param {number[]} places
 * @returns {Marks}
 */
function valueMarks(buckets, places) {
  /** @param {number | null} value */
  const within = (value) => value && Math.max(-HIGHEST, Math.min(value, HIGHEST));
  /** @param {"polluted" | "clean" | "errors"} part */
  const edges = (part) => [1, 0].map((edge) => buckets.map((bucket) => within(bucket[part][edge] ?? null)));
  const marked = buckets.filter((bucket) => bucket.errors[0] !== null).length;
  const width = buckets.length > 300 ? 1 : 1.75;
  const [polluted, clean] = [line("polluted", 0.75 * width), line("clean", width)];
  const errors = dots("error", marked > 200 ? 2.5 : 5);
  return {
    data: [places, ...edges("polluted"), ...edges("clean"), ...edges("errors")],
    series: [polluted, polluted, clean, clean, errors, errors].map((series) => ({ ...series })),
    bands: [
      { series: [1, 2], fill: colour("polluted-area") },
      { series: [3, 4], fill: colour("clean-area") },
    ],
  };
}

/**
 * @param {Report["axis"]} axis
 * @param {Column} column
 * @param {number} width
 * @param {Bucket} bucket
 */
function describeBucket(axis, column, width, { x, rows, clean, polluted, changed, dropped, inEpisode }) {
  const write = column.type === "time" ? duration : String;
  /** @param {Extent} values */
  const range = ([least, greatest]) => {
    if (least === null || greatest === null) return "no value";
    return least === greatest ? write(least) : `${write(least)} to ${write(greatest)}`;
  };
  const isInstant = width < (axis === "time" ? 1e-3 : 2);
  const length = axis === "time" && !isInstant ? ` in ${extent(axis, width)}` : "";
  return [
    isInstant && rows === 1 ? place(axis, x) : `${counted(rows, "row")}${length} from ${place(axis, x)}`,
    ...(column.type === "text" ? [] : [`clean: ${range(clean)}`, `polluted: ${range(polluted)}`]),
    ...(changed ? [`${grouped(changed)} changed`] : []),
    ...(dropped ? [`${grouped(dropped)} dropped`] : []),
    ...(inEpisode ? [`${grouped(inEpisode)} in an episode`] : []),
  ];
}
