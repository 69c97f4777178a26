import { Chart } from "../../web/chart.js";
import { button, make, note, patch, verbatim } from "../../web/dom.js";
import { counted, grouped, place, tick } from "../../web/format.js";
import { dots, line } from "../../web/marks.js";
import { keyId } from "../../web/menu.js";
import { roughly, score } from "./words.js";

/** @import { Picture } from "../../web/chart.js" */
/** @import { Menu } from "../../web/menu.js" */
/** @import { Zoom } from "../../web/zoom.js" */
/** @import { Layout, Measure, Series, Worst } from "./types" */

const POINTS_AROUND_WORST = 14;

/**
 * @param {number | null | undefined} start
 * @param {number | null | undefined} row
 * @param {Layout["axis"]} axis
 */
function windowName(start, row, axis) {
  const byRow = place("row", row ?? 0);
  return typeof start !== "number" ? byRow : place("time", start) + (axis === "row" ? ` (${byRow})` : "");
}

/**
 * What is to blame for a window's figure, as words around names.
 * @template Part
 * @param {Worst} worst
 * @param {(key: string) => Part} showKey
 * @param {(cause: string) => Part} showCause
 */
function blameOf([, , , key, cause, others], showKey, showCause) {
  return [
    ...(typeof key === "string" ? [" at ", showKey(key)] : []),
    ...(cause === undefined ? [] : [" in ", showCause(cause), others ? ` and\u00a0${grouped(others)}\u00a0more` : ""]),
  ];
}

/**
 * One measure over the windows. Its chart stays from one update to the next.
 * @param {[measure: Measure, meaning: string, absence: string]} description
 * @param {Zoom} zoom
 * @param {Menu<Series>} menu
 */
export function measureCard([measure, meaning, absence], zoom, menu) {
  const isCount = measure === "volume" || measure === "gaps";
  const [write, flawless, sign] = [isCount ? roughly : score, isCount ? 0 : 1, measure === "gaps" ? -1 : 1];
  const [overall, frame, extremes] = [make("strong", ""), make("div", "frame"), make("div", "extremes")];
  const title = make("h3", "", measure);
  const element = make("article", "measure", make("header", "", title, overall), note(meaning), frame, extremes);
  /** @type {{axis: string, chart: Chart} | undefined} */
  let drawn;

  /**
   * @param {Series} series
   * @param {Layout} layout
   * @returns {Pick<Picture, "data" | "step" | "whole" | "describe" | "isFault">}
   */
  const pointsOf = ({ points, cutShort, measures: { [measure]: track } }, { axis, places, step, whole, key }) => {
    const worst = track.mean.map((mean, at) => (mean === null ? null : (track.worst[at]?.[0] ?? flawless)));
    const isMerged = points.some(([, , windows]) => windows > 1);
    const partial = places.map((_, at) => (measure === "volume" ? (cutShort[at] ?? null) : null));
    /** @param {number} at */
    const describe = (at) => {
      const [[start, row, windows] = [null, null, 1], mean, found] = [points[at], track.mean[at], track.worst[at]];
      const blame = found ? blameOf(found, (label) => label || "(empty)", String).join("") : "";
      const when =
        found && windows > 1 && (found[1] !== start || start === null)
          ? ` from ${windowName(found[1], found[2], axis)}`
          : "";
      const values =
        windows > 1 ? [`mean ${write(mean)}`, `worst ${write(worst[at])}${when}${blame}`] : [write(mean) + blame];
      return [
        `${counted(windows, "window")} from ${windowName(start, row, axis)}${key === undefined ? "" : ` · ${key}`}`,
        ...(mean !== null ? values : partial[at] === null ? ["nothing to measure"] : []),
        ...(partial[at] === null ? [] : [`${write(partial[at])} rows, in a window that the input does not fill`]),
      ];
    };
    const isFault = (/** @type {number} */ at) =>
      measure === "volume" ? (worst[at] ?? Infinity) < (track.overall ?? 0) : Boolean(track.worst[at]);
    return {
      data: [places, isMerged ? worst : worst.map(() => null), track.mean, partial],
      step,
      whole,
      describe,
      isFault,
    };
  };

  /**
   * @param {Series} series
   * @param {Layout} layout
   */
  const showExtremes = ({ measures: { [measure]: track } }, { axis, places }) => {
    const found = track.worst.flatMap((worst, at) => (worst ? { worst, at } : []));
    const [{ worst, at = 0 } = {}] = found.sort((a, b) => sign * (a.worst[0] - b.worst[0]));
    const showKey = (/** @type {string} */ key) =>
      menu.has(keyId(key)) ? button("link", () => menu.choose(keyId(key)), verbatim(key)) : verbatim(key);
    const visit = () => drawn?.chart.visit(places[at] ?? 0, POINTS_AROUND_WORST);
    const standsOut = worst && (measure !== "volume" || worst[0] < (track.overall ?? 0));
    patch(
      extremes,
      track.overall !== null && note(`latest ${write(track.latest)} · worst ${write(worst?.[0] ?? flawless)}`),
      standsOut &&
        note(button("link", visit, windowName(worst[1], worst[2], axis)), ...blameOf(worst, showKey, verbatim)),
    );
  };

  /**
   * @param {Series} series
   * @param {Layout} layout
   * @param {number | null | undefined} pooled The figure over all checks, where that is known.
   */
  const show = (series, layout, pooled) => {
    const [track, { axis }] = [series.measures[measure], layout];
    overall.textContent = write(pooled ?? track.overall);
    showExtremes(series, layout);
    if (track.overall === null && !(measure === "volume" && series.points.length > 0)) {
      drawn = undefined;
      return frame.replaceChildren(note(absence));
    }
    if (drawn?.axis === axis) return drawn.chart.update(pointsOf(series, layout));
    const chart = new Chart({
      ...pointsOf(series, layout),
      ...(isCount ? { counts: true } : { range: upToPerfect, formatValue: (share) => `${tick(100 * share)}%` }),
      label: `${measure} by ${axis}`,
      axis,
      height: 130,
      series: [line("polluted", 1), line("clean", 1.5), dots("muted", 5)],
      zoom,
    });
    drawn = { axis, chart };
    frame.replaceChildren(chart.element);
  };
  return { measure, element, show };
}

/**
 * At least two points in a hundred, so that a trifle does not look like a collapse.
 * @param {number} least
 * @returns {uPlot.Range.MinMax}
 */
function upToPerfect(least) {
  const span = Math.max(1 - least, 0.02);
  return [Math.max(1 - 1.1 * span, -0.02), 1 + 0.04 * span];
}
