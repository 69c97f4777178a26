import { Chart, colour, spanOf } from "../../web/chart.js";
import { firstFrom } from "../../web/cursor.js";
import { counted, duration, extent, grouped, place, tick } from "../../web/format.js";
import { bars, boxes, line, scatter, stems, stripes, unseen } from "../../web/marks.js";
import { describeChanges } from "./changes.js";

/** @import { Picture } from "../../web/chart.js" */
/** @import { Bucket, Change, Extent, PackedBucket, Report, Series, Track } from "./types" */

/**
 * @typedef {object} Layout A series along its axis.
 * @property {Bucket[]} buckets
 * @property {number[]} places Their middles.
 * @property {number} step
 * @property {boolean} isExact Whether each bucket is a single place.
 */

/** Beyond this, the span of an axis would overflow. */
const HIGHEST = 1e300;
/** In a bucket of no more pixels, it does not show where a change lies. */
const NARROW = 3;

/** @param {number | null} value */
function plottable(value) {
  return value && Math.max(-HIGHEST, Math.min(value, HIGHEST));
}

/**
 * @param {PackedBucket} packed
 * @returns {Bucket}
 */
function decode(packed) {
  const [x, rows, least, greatest, low = least, high = greatest, lowError = null, highError = null] = packed;
  const [changes = 0, blanked = 0, dropped = 0, inEpisode = 0, rules = 0] = packed.slice(8).map(Number);
  /** @type {Record<"clean" | "polluted" | "errors", Extent>} */
  const extents = { clean: [least, greatest], polluted: [low, high], errors: [lowError, highError] };
  return { x, rows, ...extents, changes, blanked, dropped, inEpisode, rules, held: [] };
}

/**
 * @param {Report["axis"]} axis
 * @param {Series} series
 * @returns {Layout}
 */
function layOut(axis, { width, buckets: packed }) {
  const [buckets, unit] = [packed.map(decode), axis === "time" ? 1e-6 : 1];
  const places = buckets.map(({ x }) => x + (width - unit) / 2);
  // Single rows are further apart than they are wide.
  const gaps = places.slice(1).map((x, index) => x - (places[index] ?? x));
  const usualGap = gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1] ?? 1;
  return { buckets, places, step: width > unit ? width : usualGap, isExact: width <= unit };
}

/**
 * @param {Report["axis"]} axis
 * @param {Series} series
 */
export function spanOfSeries(axis, series) {
  const { places, step } = layOut(axis, series);
  return spanOf(places, step);
}

/** @param {Track} track */
export function hasValues({ type }) {
  return type !== null && type !== "text";
}

/**
 * Clean against polluted or, where there are no values to plot, the count of changes. Single changes are drawn at their
 * own places, however wide the buckets are.
 * @param {Report} report
 * @param {Track} track
 * @param {Series} series
 * @param {Change[]} changes In the order of the axis.
 * @param {Pick<Picture, "height" | "zoom" | "whole"> & {key: string | undefined}} frame
 */
export function seriesChart(report, track, series, changes, { key, ...frame }) {
  const [{ axis }, layout] = [report, layOut(report.axis, series)];
  const { buckets, step } = layout;
  const placed = changes.filter(({ x }) => x !== Infinity);
  buckets.forEach((bucket, at) => {
    bucket.held = placed.slice(firstFrom(placed, bucket.x), firstFrom(placed, buckets[at + 1]?.x ?? Infinity));
  });
  const marks = marksOf(report, placed, hasValues(track));
  const chart = new Chart({
    ...frame,
    ...(hasValues(track) ? valuePicture(layout, placed) : countPicture(layout, placed)),
    label: `${track.name ?? "Whole rows"}: ${hasValues(track) ? "clean and polluted values" : "changes"} by ${axis}`,
    axis,
    step,
    marks,
    formatValue: track.type === "time" ? duration : tick,
    isFault: (at) => (buckets[at]?.held.length ?? 0) < (buckets[at]?.changes ?? 0),
    describe: (at) => (buckets[at] ? describeBucket(report, track, series.width, buckets[at], key) : []),
  });
  /** @param {Change} change */
  const visit = (change) => chart.visit(marks[placed.indexOf(change)] ?? change.x, layout.isExact ? 40 : 6);
  return { element: chart.element, visit };
}

/**
 * The tip of a change also has the others of its row.
 * @param {Report} report
 * @param {Change[]} changes In the order of the axis.
 * @param {boolean} hasHeights If not, they stand at the foot.
 * @returns {import("../../web/cursor.js").Stop[]}
 */
export function marksOf(report, changes, hasHeights) {
  return changes.map(({ x, id, key, polluted }) => {
    const describe = () =>
      describeChanges(
        report,
        changes.filter((other) => other.x === x && other.id === id && other.key === key),
      );
    return { x, y: hasHeights ? plottable(polluted) : null, isFault: true, describe };
  });
}

/**
 * Shows where in a bar its changes lie, once they are few enough to be told apart.
 * @param {uPlot} plot
 * @param {Change[]} changes
 */
export function tickChanges(plot, changes) {
  const ticks = within(plot, changes).map(({ x }) => ({ x }));
  if (ticks.length * 4 * devicePixelRatio <= plot.bbox.width) stems(plot, "absent", ticks);
}

/**
 * Whether the page has each change and each drop in a bucket of values.
 * @param {Bucket} bucket
 */
function isHeld({ held, changes, dropped }) {
  const drops = held.filter(({ effect }) => effect === "drop").length;
  return drops >= dropped && held.length - drops >= changes;
}

/**
 * @template {{x: number}} Item
 * @param {uPlot} plot
 * @param {Item[]} items In the order of the axis.
 */
function within(plot, items) {
  const { min = 0, max = 0 } = plot.scales.x ?? {};
  return items.slice(firstFrom(items, min), firstFrom(items, max));
}

/**
 * @param {uPlot} plot
 * @param {number} step
 */
function hasNarrowBuckets(plot, step) {
  return plot.valToPos(step, "x") - plot.valToPos(0, "x") <= NARROW;
}

/**
 * @param {uPlot} plot
 * @param {Layout} layout
 */
function shadeEpisodes(plot, { buckets, step }) {
  stripes(plot, { name: "episode", shares: buckets.map(({ inEpisode, rows }) => inEpisode / rows), step });
}

/** @typedef {Pick<Picture, "data" | "series" | "bands" | "counts" | "under" | "over">} Drawing */

/**
 * @param {Layout} layout
 * @param {Change[]} changes
 * @returns {Drawing}
 */
function countPicture(layout, changes) {
  return {
    data: [layout.places, layout.buckets.map((bucket) => bucket.changes)],
    series: [bars("polluted", layout.step)],
    counts: true,
    under: (plot) => shadeEpisodes(plot, layout),
    over: (plot) => tickChanges(plot, changes),
  };
}

/**
 * The clean values lie on top, so the polluted ones show just where they differ.
 * @param {Layout} layout
 * @param {Change[]} changes
 * @returns {Drawing}
 */
function valuePicture(layout, changes) {
  const { buckets, places, step, isExact } = layout;
  const held = buckets.map(isHeld);
  // They stand in for the changes that the page lacks.
  const extremes = buckets.flatMap(({ errors }, at) =>
    errors.flatMap((y) => (y === null || held[at] ? [] : { x: places[at] ?? 0, y })),
  );
  /** @param {"polluted" | "clean"} part */
  const edges = (part) => [1, 0].map((edge) => buckets.map((bucket) => plottable(bucket[part][edge] ?? null)));
  const width = buckets.length > 300 ? 1 : 1.75;
  const lines = [0.75, 0.75, 1, 1].map((scale) => line(scale < 1 ? "polluted" : "clean", scale * width));
  /** @type {uPlot.Band[]} */
  const bands = [
    { series: [1, 2], fill: colour("polluted-area") },
    { series: [3, 4], fill: colour("clean-area") },
  ];
  /** @param {uPlot} plot */
  const under = (plot) => {
    shadeEpisodes(plot, layout);
    if (isExact) return;
    const isNarrow = hasNarrowBuckets(plot, step);
    const polluted = buckets.map((bucket, at) => (isNarrow || !held[at] ? bucket.polluted.map(plottable) : []));
    boxes(plot, { name: "polluted", extents: polluted, step, isFaint: !isNarrow });
    boxes(plot, { name: "clean", extents: buckets.map(({ clean }) => clean.map(plottable)), step });
  };
  /** @param {uPlot} plot */
  const over = (plot) => {
    const [isNarrow, inView] = [hasNarrowBuckets(plot, step), within(plot, changes)];
    const isCoarse = (/** @type {number} */ at) => isNarrow || isExact || !held[at];
    const shares = buckets.map(({ dropped, blanked, rows }, at) => (isCoarse(at) ? (dropped + blanked) / rows : 0));
    stripes(plot, { name: "absent", shares, step, height: 7 });
    const dots = inView.flatMap(({ x, clean, polluted }) =>
      polluted === null ? [] : { x, y: polluted, from: clean ?? polluted, to: polluted },
    );
    if (!isNarrow && !isExact) {
      stems(plot, "polluted", dots);
      stems(
        plot,
        "absent",
        inView.filter(({ polluted }) => polluted === null),
      );
    }
    scatter(plot, "error", [...dots, ...(isNarrow || isExact ? within(plot, extremes) : [])]);
  };
  /** @type {uPlot.AlignedData} */
  const data = [places, ...edges("polluted"), ...edges("clean")];
  return { data, series: isExact ? lines : lines.map(unseen), bands: isExact ? bands : [], under, over };
}

/**
 * @param {Report} report
 * @param {Track} track
 * @param {number} width
 * @param {Bucket} bucket
 * @param {string | undefined} key
 */
function describeBucket(report, track, width, bucket, key) {
  const [{ axis }, { x, rows, clean, polluted, changes, dropped, inEpisode, held }] = [report, bucket];
  const write = track.type === "time" ? duration : String;
  /** @param {Extent} values */
  const range = ([least, greatest]) => {
    if (least === null || greatest === null) return "no value";
    return least === greatest ? write(least) : `${write(least)} to ${write(greatest)}`;
  };
  const isInstant = width < (axis === "time" ? 1e-3 : 2);
  const length = axis === "time" && !isInstant ? ` in ${extent(axis, width)}` : "";
  const where = isInstant && rows === 1 ? place(axis, x) : `${counted(rows, "row")}${length} from ${place(axis, x)}`;
  const rules = track.rules.filter((_, bit) => (bucket.rules >>> bit) & 1);
  const largest = [...held].sort((a, b) => b.size - a.size || 0);
  const lines = [
    key === undefined ? where : `${where} · ${key}`,
    ...(hasValues(track) ? [`clean: ${range(clean)}`, changes + dropped > 0 && `polluted: ${range(polluted)}`] : []),
    changes > 0 && `${counted(changes, "change")} by ${rules.join(", ") || "other rules"}`,
    dropped > 0 && track.type !== null && `${grouped(dropped)} dropped`,
    inEpisode > 0 && `${grouped(inEpisode)} in an episode`,
    ...(held.length > 0 ? ["", ...describeChanges(report, largest)] : []),
  ];
  return lines.filter((text) => text !== false);
}
