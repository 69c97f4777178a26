import { Cursor } from "./cursor.js";
import { make } from "./dom.js";
import { grouped, tick } from "./format.js";
import { Zoom } from "./zoom.js";

/** @import { Stop } from "./cursor.js" */
/** @import { Span } from "./zoom.js" */

/**
 * @typedef {object} Picture What a chart shows.
 * @property {string} label For those who cannot see it.
 * @property {import("./format.js").AxisKind | "hour" | string[]} axis Texts name the places 0, 1 and so on.
 * @property {number} height
 * @property {uPlot.AlignedData} data
 * @property {uPlot.Series[]} series One for each array of the data but the first.
 * @property {(index: number) => string[]} describe The lines of the tip for a point.
 * @property {number} step The room that a point takes along the axis.
 * @property {(index: number) => boolean} [isFault] Whether Shift and an arrow stop at a point.
 * @property {Stop[]} [marks] What stands between the points.
 * @property {uPlot.Band[]} [bands]
 * @property {boolean} [counts] Whether the values are whole and start at zero.
 * @property {(least: number) => uPlot.Range.MinMax} [range] In place of one that fits the values.
 * @property {(value: number) => string} [formatValue]
 * @property {Zoom} [zoom] Charts that have one in common zoom together.
 * @property {Span} [whole] In place of the span of its own points.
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

/** @type {Map<Element, Chart>} */
const mounted = new Map();

// A chart is drawn once it has a width, and freed once it has left the page.
const resizing = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (target.isConnected) mounted.get(target)?.resize(Math.floor(contentRect.width));
    else mounted.get(target)?.free();
  }
});

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const chart of mounted.values()) chart.update({});
});

/**
 * A colour of the style sheet, looked up when it is used, as the theme may change.
 * @param {string} name
 */
export function colour(name) {
  return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** The chart of all pages. uPlot draws it, and its `Cursor` takes all input. */
export class Chart {
  element = make("div", "chart");
  #picture;
  #zoom;
  /** @type {{plot: uPlot, cursor: Cursor} | undefined} */
  #drawn;
  /** @type {Stop[] | undefined} */
  #stops;

  /** @param {Picture} picture */
  constructor(picture) {
    this.#picture = picture;
    this.#zoom = picture.zoom ?? new Zoom();
    // An application gets the arrow keys, which a screen reader would keep for itself.
    const access = { tabIndex: 0, role: "application", ariaRoleDescription: "chart", ariaLabel: picture.label };
    Object.assign(this.element, access).style.height = `${picture.height}px`;
    if (!picture.zoom) this.element.append(Object.assign(this.#zoom.resetButton(), { tabIndex: -1 }));
    this.#zoom.follow(this.element, () => this.#redraw());
    mounted.set(this.element, this);
    resizing.observe(this.element);
  }

  /** @param {Partial<Picture>} changes */
  update(changes) {
    Object.assign(this.#picture, changes);
    this.#stops = undefined;
    this.#redraw();
  }

  /**
   * Zooms to a mark, or to the point at a place, and shows its tip.
   * @param {Stop | number} target
   * @param {number} steps How many points are to be seen around it.
   */
  visit(target, steps) {
    const stop = typeof target === "number" ? this.#allStops().find(({ x }) => x === target) : target;
    if (!stop) return;
    const half = (steps * this.#picture.step) / 2;
    this.#zoomTo([stop.x - half, stop.x + half]);
    this.element.scrollIntoView({ block: "nearest" });
    this.element.focus();
    this.#drawn?.cursor.show(stop);
  }

  /** @param {number} width */
  resize(width) {
    if (this.#drawn) return this.#redraw((plot) => plot.setSize({ width, height: this.#picture.height }));
    if (width === 0) return;
    const plot = new uPlot(this.#options(width), this.#picture.data, this.element);
    const cursor = new Cursor({
      element: this.element,
      plot,
      stops: () => this.#allStops(),
      step: () => this.#picture.step,
      view: () => this.#view(),
      zoomTo: (span) => this.#zoomTo(span),
    });
    this.#drawn = { plot, cursor };
  }

  free() {
    this.#drawn?.cursor.hide();
    this.#drawn?.plot.destroy();
    mounted.delete(this.element);
    resizing.unobserve(this.element);
  }

  /** @param {(plot: uPlot) => void} change */
  #redraw(change = (plot) => plot.setData(this.#picture.data)) {
    const { plot, cursor } = this.#drawn ?? {};
    // A batch is drawn at once, so the cursor finds the new scales.
    plot?.batch(() => change(plot));
    cursor?.refresh();
  }

  #allStops() {
    const { data, describe, isFault, marks = [] } = this.#picture;
    /** @type {(x: number, index: number) => Stop} */
    const point = (x, index) => ({ x, isFault: isFault?.(index) ?? false, describe: () => describe(index) });
    this.#stops ??= [...Array.from(data[0], point), ...marks].sort((a, b) => a.x - b.x);
    return this.#stops;
  }

  #whole() {
    return this.#picture.whole ?? spanOf(this.#picture.data[0], this.#picture.step);
  }

  #view() {
    return this.#zoom.span ?? this.#whole();
  }

  /** @param {Span | undefined} span It is moved so as to lie within the whole. */
  #zoomTo(span) {
    const [first, last] = this.#whole();
    const [from, to] = span ?? [first, last];
    const length = Math.max(to - from, this.#picture.axis === "time" ? 0.01 : 2);
    const start = Math.max(first, Math.min((from + to - length) / 2, last - length));
    this.#zoom.set(length < 0.999 * (last - first) ? [start, start + length] : undefined);
  }

  /** @returns {uPlot.Range.MinMax} */
  #valueRange() {
    const [{ data, step, range, counts }, [from, to]] = [this.#picture, this.#view()];
    const [places, ...series] = data;
    let [least, greatest] = [Infinity, -Infinity];
    places.forEach((x, index) => {
      if (x + step < from || x - step > to) return;
      for (const { [index]: value } of series) {
        if (typeof value === "number") [least, greatest] = [Math.min(least, value), Math.max(greatest, value)];
      }
    });
    if (least > greatest) [least, greatest] = [0, 0];
    return range?.(least) ?? (counts ? [0, Math.max(greatest, 1)] : padded(least, greatest));
  }

  /**
   * @param {number} width
   * @returns {uPlot.Options}
   */
  #options(width) {
    const { axis, height, series, bands = [], under, over } = this.#picture;
    return {
      width,
      height,
      padding: [8, axis === "hour" || Array.isArray(axis) ? 4 : 32, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      scales: { x: { time: axis === "time", range: () => this.#view() }, y: { range: () => this.#valueRange() } },
      axes: [xAxis(this.#picture), yAxis(this.#picture)],
      series: [{}, ...series],
      bands,
      hooks: { drawAxes: under ? [under] : [], draw: over ? [over] : [] },
    };
  }
}

/**
 * The outermost points need their room too.
 * @param {ArrayLike<number>} places
 * @param {number} step
 * @returns {Span}
 */
export function spanOf(places, step) {
  return [(places[0] ?? 0) - step / 2, (places[places.length - 1] ?? 0) + step / 2];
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
 * @param {Picture} picture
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
 * @param {Picture} picture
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
