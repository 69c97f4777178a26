import { spanOf } from "../../web/chart.js";
import { legend, make, note, patch, section, verbatimList } from "../../web/dom.js";
import { grouped } from "../../web/format.js";
import { allKeys, keyChoice, Menu } from "../../web/menu.js";
import { Zoom } from "../../web/zoom.js";
import { measureCard } from "./measure.js";

/** @import { Board, History, Measure, Series } from "./types" */

/** @type {[measure: Measure, meaning: string, absence: string][]} */
const MEASURES = [
  ["completeness", "Cells that are not null", "No cells"],
  ["accuracy", "Numbers that parse and are not outliers", "No numbers"],
  ["consistency", "Checks of rules and dependencies that pass", "No rule or dependency applied"],
  ["timeliness", "Rows that are not late", "Not measured"],
  ["uniqueness", "Rows that repeat no other", "No rows"],
  ["orderliness", "Rows not earlier than their key’s last", "No event time"],
  ["volume", "Rows per window", "No rows"],
  ["gaps", "Pauses beyond the usual interval, per window", "No event time"],
];

const GUESSED =
  "The key was guessed. Until you declare it, “all together” judges outliers, order and gaps without it, " +
  "as the terminal does.";

/** Its elements stay from one update to the next, and so do the reader's choice of key and zoom. */
export function qualitySection() {
  /** @type {Board | undefined} */
  let shown;
  /** @type {Menu<Series>} */
  const menu = new Menu(() => shown && show(shown));
  const [zoom, zone, remarks] = [new Zoom(), note(), make("div", "remarks")];
  const cards = MEASURES.map((description) => measureCard(description, zoom, menu));
  const grid = make("div", "measures", ...cards.map((card) => card.element));
  /** @param {Board} board */
  const show = (board) => {
    const { history, key, profile } = board;
    if (history.axis !== shown?.history.axis) zoom.set(undefined);
    shown = board;
    const keys = history.keys.length > 1 ? history.keys.map((series) => keyChoice(series.label ?? "", series)) : [];
    menu.offer(verbatimList(key.columns), [
      allKeys(history.all),
      [history.hasMoreKeys ? `The first ${keys.length}` : "", keys],
    ]);
    const series = menu.chosen ?? history.all;
    const hasTimes = history.all.points.some(([start]) => start !== null);
    zone.textContent =
      hasTimes || profile?.columns.some(({ type }) => type === "time") ? `Times are in ${board.zone}` : "";
    patch(remarks, grainOfPoints(board, series), key.isGuessed && keys.length > 0 && note(GUESSED));
    grid.hidden = history.windows === 0;
    const whole = placesOf(history, history.all);
    const layout = {
      axis: history.axis,
      ...placesOf(history, series),
      whole: spanOf(whole.places, whole.step),
      key: series.label,
    };
    /** @type {Partial<Record<Measure, number | null>>} */
    const pooled = (series === history.all && profile?.quality) || {};
    for (const card of cards) card.show(series, layout, pooled[card.measure]);
  };
  const toolbar = make("div", "toolbar", menu.element, zone, zoom.resetButton());
  return { element: section("Quality by window", toolbar, remarks, grid), show };
}

/**
 * @param {Board} board
 * @param {Series} series
 */
function grainOfPoints({ stage }, { points }) {
  if (points.length === 0) return note(stage === "live" ? "No window has closed yet." : "There is no window.");
  const most = Math.max(...points.map(([, , windows]) => windows));
  if (most === 1) return note("Each point is one window.");
  return legend([
    ["line", "clean", `mean of up to ${grouped(most)} windows`],
    ["line", "polluted", "the worst of them"],
  ]);
}

/**
 * A point lies amid the starts of its windows. When the clocks go back, points wait until they have caught up.
 * @param {History} history
 * @param {Series} series
 */
function placesOf({ axis, slide }, { points, width }) {
  let reached = -Infinity;
  const places = points.map(([start, row]) => {
    reached = Math.max(reached, axis === "row" ? (row ?? 1) : (start ?? 0) + ((width - 1) * (slide ?? 0)) / 2);
    return reached;
  });
  return { places, step: slide ? width * slide : (reached - (places[0] ?? 0)) / places.length || 2 };
}
