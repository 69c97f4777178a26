import { make } from "./dom.js";
import { grouped, tick } from "./format.js";

/**
 * @typedef {object} Chart
 * @property {string} label What it shows, for those who cannot see it.
 * @property {import("./format.js").AxisKind | "hour" | string[]} axis Texts name the places 0, 1 and so on.
 * @property {number} height
 * @property {uPlot.AlignedData} data
 * @property {uPlot.Series[]} series One for each array of the data but the first.
 * @property {(index: number) => string[]} describe The lines of the tip for a point.
 * @property {number} step The room that a point takes along the axis.
 * @property {uPlot.Band[]} [bands]
 * @property {boolean} [counts] Whether the values are whole and start at zero.
 * @property {(least: number) => uPlot.Range.MinMax} [range] In place of one that fits the values.
 * @property {(value: number) => string} [formatValue]
 * @property {string} [group] Charts of one group zoom together.
 * @property {(plot: uPlot) => void} [under] Draws behind the series.
 * @property {(plot: uPlot) => void} [over] Draws in front of them.
 */

const FONT = "11px system-ui, sans-serif";
const WHOLE_STEPS = Array.from({ length: 16 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
const [DATE, YEAR] = ["\n{YYYY}-{MM}-{DD}", "\n{YYYY}"];
/** From each least step on: a tick's label, and what is added to it when the year, month or day changes. */
const TIME_LABELS = [
  [365 * 86400, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * 86400, "{MMM}", YEAR, null, null, null, null, null, 1],
  [86400, "{MMM} {D}", YEAR, null, null, null, null, null, 1],
  [60, "{HH}:{mm}", DATE, DATE, DATE, null, null, null, 1],
  [1, "{HH}:{mm}:{ss}", DATE, DATE, DATE, null, null, null, 1],
  [0.001, "{HH}:{mm}:{ss}.{fff}", DATE, DATE, DATE, null, null, null, 1],
];

/** @type {Map<Element, {chart: Chart, plot?: uPlot}>} */
const mounted = new Map();

// A chart is drawn once it has a width, and freed once it has left the page.
const resizing = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const [entry, width] = [mounted.get(target), Math.floor(contentRect.width)];
    if (!entry || !(target instanceof HTMLElement)) continue;
    if (!target.isConnected) {
      entry.plot?.destroy();
      mounted.delete(target);
      resizing.unobserve(target);
    } else if (entry.plot) {
      entry.plot.setSize({ width, height: entry.chart.height });
    } else if (width > 0) {
      entry.plot = new uPlot(options(entry.chart, width), entry.chart.data, target);
    }
  }
});

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const { plot } of mounted.values()) plot?.redraw();
});

/**
 * A colour of the style sheet, looked up when it is used, as the theme may change.
 * @param {string} name
 */
export function colour(name) {
  return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {Chart} chart */
export function chartElement(chart) {
  const element = make("div", "chart");
  element.style.height = `${chart.height}px`;
  element.role = "img";
  element.ariaLabel = chart.label;
  mounted.set(element, { chart });
  resizing.observe(element);
  return element;
}

/**
 * Gives a chart new points. If the reader has zoomed in, it stays there.
 * @param {Element} element
 * @param {Pick<Chart, "data" | "step" | "describe">} points
 */
export function updateChart(element, points) {
  const { chart, plot } = mounted.get(element) ?? {};
  if (!chart) return;
  const { min, max } = plot?.scales.x ?? {};
  const isZoomed = typeof min === "number" && typeof max === "number" && !showsAll(chart, min, max);
  Object.assign(chart, points);
  plot?.setData(chart.data, !isZoomed);
  if (isZoomed) plot?.setScale("x", { min, max });
}

/**
 * @param {Chart} chart
 * @param {number} min
 * @param {number} max
 */
function showsAll({ data: [places] }, min, max) {
  return min <= (places[0] ?? 0) && max >= (places[places.length - 1] ?? 0);
}

/**
 * The outermost points need their room too.
 * @param {Chart} chart
 * @returns {uPlot.Range.MinMax}
 */
function wholeRange({ data: [places], step }) {
  return [(places[0] ?? 0) - step / 2, (places[places.length - 1] ?? 0) + step / 2];
}

/**
 * @param {Chart} chart
 * @param {number} width
 * @returns {uPlot.Options}
 */
function options(chart, width) {
  const { under, over, range } = chart;
  const tip = make("div", "tip");
  return {
    width,
    height: chart.height,
    padding: [8, chart.axis === "hour" || Array.isArray(chart.axis) ? 4 : 32, 0, 0],
    legend: { show: false },
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    cursor: { y: false, points: { show: false }, ...(chart.group ? { sync: { key: chart.group } } : {}) },
    scales: {
      x: {
        time: chart.axis === "time",
        range: (_, min, max) => (showsAll(chart, min, max) ? wholeRange(chart) : [min, max]),
      },
      y: {
        range: (_, min, max) =>
          range?.(min ?? 0) ?? (chart.counts ? [0, Math.max(max ?? 0, 1)] : padded(min ?? 0, max ?? 0)),
      },
    },
    axes: [xAxis(chart), yAxis(chart)],
    series: [{}, ...chart.series],
    bands: chart.bands ?? [],
    hooks: {
      init: [(plot) => plot.over.append(tip)],
      drawAxes: under ? [under] : [],
      draw: over ? [over] : [],
      setCursor: [(plot) => showTip(plot, chart, tip)],
    },
  };
}

/**
 * With more room below, where ticks are drawn.
 * @param {number} min
 * @param {number} max
 * @returns {uPlot.Range.MinMax}
 */
function padded(min, max) {
  const span = Math.max(max - min, Math.abs(max) * (max === min ? 1 : 1e-10)) || 1;
  return [min - 0.12 * span, max + 0.05 * span];
}

/** @returns {uPlot.Axis} */
function plainAxis() {
  return { font: FONT, stroke: colour("muted"), grid: { stroke: colour("grid"), width: 1 }, ticks: { show: false } };
}

/**
 * @param {Chart} chart
 * @returns {uPlot.Axis}
 */
function xAxis({ axis }) {
  const plain = { ...plainAxis(), gap: 4, size: 22 };
  if (Array.isArray(axis)) {
    const space = 7 * Math.max(...axis.map((name) => name.length)) + 8;
    return { ...plain, space, incrs: WHOLE_STEPS, values: (_, places) => places.map((at) => axis[at] ?? "") };
  }
  if (axis === "time") return { ...plain, size: 34, space: timeTickSpace, lineGap: 1.2, values: TIME_LABELS };
  if (axis === "hour") return { ...plain, size: 34, splits: [0, 6, 12, 18] };
  return { ...plain, space: 80, incrs: WHOLE_STEPS, values: (_, rows) => rows.map(grouped) };
}

/**
 * The least room between ticks. Over several years it is just under a year's, so that ticks fall on New Year.
 * @type {(plot: uPlot, axis: number, min: number, max: number, width: number) => number}
 */
function timeTickSpace(_plot, _axis, min, max, width) {
  const years = (max - min) / (365 * 86400);
  return years > 2.5 ? Math.max(44, (0.9 * width) / years) : Math.min(76, Math.max(56, width / 5));
}

/**
 * @param {Chart} chart
 * @returns {uPlot.Axis}
 */
function yAxis({ counts, formatValue = tick }) {
  return {
    ...plainAxis(),
    ...(counts ? { incrs: WHOLE_STEPS } : {}),
    space: counts ? 16 : 26,
    values: (_, values) => values.map(formatValue),
    size: (_, labels) => Math.max(52, ...(labels ?? []).map((label) => 7 * label.length + 8)),
  };
}

/**
 * @param {uPlot} plot
 * @param {Chart} chart
 * @param {HTMLElement} tip
 */
function showTip(plot, chart, tip) {
  const { idx: index, left = 0 } = plot.cursor;
  tip.textContent = typeof index === "number" ? chart.describe(index).join("\n") : "";
  tip.style.left = `${left}px`;
  tip.classList.toggle("leftward", left > plot.over.clientWidth / 2);
}
