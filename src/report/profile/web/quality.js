import { chartElement, updateChart } from "../../web/chart.js";
import { legend, make, note, section } from "../../web/dom.js";
import { counted, grouped, place, tick } from "../../web/format.js";
import { line } from "../../web/marks.js";
import { roughly, score } from "./words.js";

/** @import { Board, History, Measure, Track } from "./types" */
/** @typedef {{kind: "time" | "row", places: number[]}} Axis */

const EVERY_KEY = -1;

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

/** Its elements stay from one update to the next, and so do the reader's choice of key and zoom. */
export function qualitySection() {
  const picker = make("select", "", new Option("all together", String(EVERY_KEY)));
  const [keys, grain] = [make("label", "", "Key ", picker), make("div", "")];
  const cards = MEASURES.map((measure) => measureCard(...measure));
  const grid = make("div", "measures", ...cards.map((card) => card.element));
  /** @param {Board} board */
  const show = (board) => {
    const { history } = board;
    for (const { label } of history.keys.slice(picker.length - 1)) {
      picker.add(new Option(label || "(empty)", String(picker.length - 1)));
    }
    picker.onchange = () => show(board);
    keys.hidden = history.keys.length === 0;
    keys.firstChild?.replaceWith(history.hasMoreKeys ? `Key, of the first ${history.keys.length} ` : "Key ");
    grid.hidden = history.windows === 0;
    grain.replaceChildren(grainOfPoints(board));
    const [axis, key] = [axisOf(history), history.keys[Number(picker.value)]];
    /** @type {Partial<Record<Measure, number | null>>} */
    const pooled = (!key && board.profile?.quality) || {};
    for (const { measure, update } of cards) {
      const track = (key?.measures ?? history.all)[measure];
      update({ ...track, overall: pooled[measure] ?? track.overall }, axis, history);
    }
  };
  return { element: section("Quality by window", make("div", "controls", grain, keys), grid), show };
}

/** @param {Board} board */
function grainOfPoints({ stage, history: { points } }) {
  if (points.length === 0) return note(stage === "live" ? "No window has closed yet." : "There is no window.");
  const most = Math.max(...points.map((point) => point.windows));
  if (most === 1) return note("Each point is one window.");
  return legend([
    ["line", "clean", `mean of ${grouped(most)} windows`],
    ["line", "polluted", "the worst of them"],
  ]);
}

/**
 * Event time if it rises from window to window, which with windows of rows it need not.
 * @param {History} history
 * @returns {Axis}
 */
function axisOf({ points }) {
  const times = points.map(({ start }) => Date.parse(`${start?.replace(/Z$|[+-]\d\d:\d\d$/, "")}Z`) / 1000);
  if (times.every((time, at) => time > (times[at - 1] ?? -Infinity))) return { kind: "time", places: times };
  let reached = 1;
  const rows = points.map(({ row }) => {
    reached = Math.max(reached, row ?? 0);
    return reached;
  });
  return { kind: "row", places: rows };
}

/**
 * @param {Measure} measure
 * @param {string} meaning
 * @param {string} absence
 */
function measureCard(measure, meaning, absence) {
  const isCount = measure === "volume" || measure === "gaps";
  const write = isCount ? roughly : score;
  const [overall, range, frame] = [make("strong", ""), note(), make("div", "frame")];
  const title = make("h3", "", measure);
  const element = make("article", "measure", make("header", "", title, overall), note(meaning), frame, range);
  /** @type {{kind: string, chart: Element} | undefined} */
  let drawn;
  /**
   * @param {Track} track
   * @param {Axis} axis
   * @param {History} history
   */
  const update = (track, { kind, places }, history) => {
    overall.textContent = write(track.overall);
    if (track.overall === null) {
      drawn = undefined;
      range.replaceChildren();
      return frame.replaceChildren(note(absence));
    }
    const worst = track.worst.length > 0 ? track.worst : track.mean;
    const extreme = (measure === "gaps" ? Math.max : Math.min)(...worst.filter((value) => value !== null));
    range.textContent = `latest ${write(track.latest)} · worst ${write(extreme)}`;
    /** @type {Parameters<typeof updateChart>[1]} */
    const points = {
      data: [places, places.map((_, at) => track.worst[at] ?? null), track.mean],
      step: ((places.at(-1) ?? 0) - (places[0] ?? 0)) / places.length || 2,
      describe: (at) => {
        const windows = history.points[at]?.windows ?? 1;
        const values =
          windows > 1 ? [`mean ${write(track.mean[at])}`, `worst ${write(worst[at])}`] : [write(worst[at])];
        return [`${counted(windows, "window")} from ${place(kind, places[at] ?? 0)}`, ...values];
      },
    };
    if (drawn?.kind === kind) return updateChart(drawn.chart, points);
    const chart = chartElement({
      ...points,
      ...(isCount ? { counts: true } : { range: upToPerfect, formatValue: (share) => `${tick(100 * share)}%` }),
      label: `${measure} by ${kind}`,
      axis: kind,
      height: 130,
      series: [line("polluted", 1), line("clean", 1.5)],
      group: "quality",
    });
    drawn = { kind, chart };
    frame.replaceChildren(chart);
  };
  return { measure, element, update };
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
