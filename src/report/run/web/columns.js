import { legend, make, note, section, table, verbatim, verbatimList } from "../../web/dom.js";
import { counted, extent, grouped, percent } from "../../web/format.js";
import { changeList, isAtKey, keyName } from "./changes.js";
import { hasValues, seriesChart } from "./series.js";

/** @import { Change, Scene, Series, Track, TrackView } from "./types" */

/** @param {Scene} scene */
export function columnsSection(scene) {
  const { report, view } = scene;
  const cards = report.tracks.flatMap((_, index) => trackCard(scene, index) ?? []);
  const unchanged = report.tracks.flatMap(({ name }, index) => (name === null || view.tracks[index] ? [] : name));
  const rows = view.uncharted.items.map(({ name, changed }) => [verbatim(name), grouped(changed)]);
  const marks = legend([
    ["line", "clean", "clean"],
    ["line", "polluted", "polluted"],
    ["dot", "error", "changed"],
    ["tick", "absent", "made null or dropped"],
    ["area", "episode", "episode"],
  ]);
  return section(
    "Clean against polluted",
    view.changedCells === 0 && note("No cell was changed."),
    report.all.changedCells > 0 && cards.length > 0 && marks,
    ...cards,
    unchanged.length > 0 && note("Rules could have changed these, and did not: ", ...verbatimList(unchanged), "."),
    rows.length > 0 &&
      make(
        "details",
        "",
        make("summary", "", `${counted(rows.length + view.uncharted.more, "more changed column")}, without charts`),
        table(
          [
            ["Column", ""],
            ["Changed cells", "number"],
          ],
          rows,
        ),
        view.uncharted.more > 0 && note(`And ${grouped(view.uncharted.more)} more.`),
      ),
  );
}

/**
 * @param {Scene} scene
 * @param {number} index
 */
function trackCard(scene, index) {
  const { report, view, zoom, whole } = scene;
  const [track, own] = [report.tracks[index], view.tracks[index]];
  if (!track || !own) return undefined;
  // The range of the other keys would only flatten the one that has all changes.
  const soleKey = report.byKey.findIndex(({ tracks }) => tracks[index]?.changes === own.changes);
  const isAlone = scene.key === undefined && soleKey >= 0 && hasValues(track);
  const key = isAlone ? soleKey : scene.key;
  const { series } = (isAlone && report.byKey[soleKey]?.tracks[index]) || own;
  const atKey = (/** @type {Change} */ change) => isAtKey(change, key);
  const changes = scene.changes[index]?.filter(atKey) ?? [];
  const drops = hasValues(track) ? scene.drops.filter(atKey) : [];
  const marked = drops.length > 0 ? [...changes, ...drops].sort((a, b) => a.x - b.x || 0) : changes;
  const frame = { height: hasValues(track) ? 190 : 110, zoom, whole, key: keyName(report, key ?? null) };
  const chart = series.buckets.length > 0 ? seriesChart(report, track, series, marked, frame) : undefined;
  const share = `${track.type}, ${counted(own.cells, "cell")} changed (${percent(own.cells, view.rowsIn)})`;
  return make(
    "article",
    "column",
    make(
      "header",
      "",
      make("h3", "", track.name === null ? "Whole rows" : verbatim(track.name)),
      note(track.name === null ? counted(own.changes, "change") : share),
      isAlone && note("· all at ", verbatim(frame.key ?? ""), ", shown alone"),
      note(grainOf(scene, track, series)),
    ),
    make("div", "overview", chart?.element ?? note("No row has an event time.")),
    make(
      "div",
      "close-ups",
      ...closeUps(scene, track, own),
      own.changes > 0 && changeList(scene, changes, own.changes, (change) => chart?.visit(change)),
    ),
  );
}

/**
 * What a point of the chart stands for.
 * @param {Scene} scene
 * @param {Track} track
 * @param {Series} series
 */
function grainOf({ report: { axis } }, track, { width, buckets }) {
  const isMerged = buckets.some(([, rows]) => rows > 1);
  const each = axis === "time" && width < 1e-3 ? "at each time" : `per ${extent(axis, width)}`;
  if (!hasValues(track)) return isMerged && `· changes ${each}`;
  const parts = [track.type === "time" && "shift from the clean time", isMerged && `least to greatest ${each}`];
  return parts.map((part) => (part ? `· ${part} ` : "")).join("");
}

/**
 * @param {Scene} scene
 * @param {Track} track
 * @param {TrackView} own
 */
function closeUps({ report }, track, { series: { buckets }, closeUps }) {
  const showsEveryRow = buckets.length < 300 && buckets.every(([, rows]) => rows === 1);
  if (showsEveryRow || !hasValues(track)) return [];
  return closeUps.map(({ rule, key, series }) => {
    const name = keyName(report, key);
    const where = name === undefined || report.byKey.length === 0 ? [] : [" at ", verbatim(name)];
    const caption = make("figcaption", "note", "Close-up: ", verbatim(track.rules[rule] ?? ""), ...where);
    return make("figure", "", caption, seriesChart(report, track, series, [], { height: 130, key: name }).element);
  });
}
