import { legend, make, note, section, table, verbatim, verbatimList } from "../../web/dom.js";
import { counted, extent, grouped, percent } from "../../web/format.js";
import { changedIn, seriesChart } from "./series.js";

/** @import { Column, Report, Series } from "./types" */

const ALL_KEYS = -1;

/** @param {Report} report */
export function columnsSection(report) {
  const { columns, unchanged, uncharted } = report;
  const picker = keyPicker(report);
  const cards = columns.map((column) => columnCard(report, column));
  const show = () => {
    for (const card of cards) card.show(Number(picker.value));
  };
  picker.addEventListener("change", show);
  show();
  const rows = uncharted.items.map(({ name, changed }) => [verbatim(name), grouped(changed)]);
  return section(
    "Clean against polluted",
    report.changedCells === 0 && note("No cell was changed."),
    columns.length > 0 && make("div", "", toolbar(report, picker), ...cards.map((card) => card.element)),
    unchanged.length > 0 && note("Rules could have changed these, and did not: ", ...verbatimList(unchanged), "."),
    rows.length > 0 &&
      make(
        "details",
        "",
        make("summary", "", `${counted(rows.length + uncharted.more, "more changed column")}, without charts`),
        table(
          [
            ["Column", ""],
            ["Changed cells", "number"],
          ],
          rows,
        ),
        uncharted.more > 0 && note(`And ${grouped(uncharted.more)} more.`),
      ),
  );
}

/**
 * It starts on the whole, as any one key would hide the errors of the others.
 * @param {Report} report
 */
function keyPicker({ keys }) {
  const options = keys.labels.map((label, index) => new Option(label || "(empty)", String(index)));
  const group = make("optgroup", "", ...options);
  group.label = keys.hasMore ? `The first ${options.length}` : `Each of ${options.length}`;
  return make("select", "", new Option("all together", String(ALL_KEYS)), group);
}

/**
 * @param {Report} report
 * @param {HTMLSelectElement} picker
 */
function toolbar({ keys }, picker) {
  return make(
    "div",
    "toolbar",
    legend([
      ["line", "clean", "clean"],
      ["line", "polluted", "polluted"],
      ["dot", "error", "changed"],
      ["tick", "absent", "made null or dropped"],
      ["area", "episode", "episode"],
    ]),
    keys.labels.length > 0 && make("label", "", ...verbatimList(keys.columns), " ", picker),
    keys.labels.length === 0 && keys.hasMore && note("All keys together"),
  );
}

/**
 * @param {Report} report
 * @param {Column} column
 */
function columnCard(report, column) {
  const [overview, grain] = [make("div", "overview"), note()];
  const share = `${counted(column.changed, "cell")} changed (${percent(column.changed, report.rowsIn)})`;
  const element = make(
    "article",
    "column",
    make("header", "", make("h3", "", verbatim(column.name)), note(`${column.type}, ${share}`), grain),
    overview,
    make("div", "close-ups", ...closeUps(report, column), examples(column)),
  );
  // The range of the other keys would only flatten the one that matters.
  const soleKey = column.byKey.findIndex((series) => changedIn(series) === column.changed);
  /** @param {number} chosen */
  const show = (chosen) => {
    const key = chosen === ALL_KEYS && soleKey >= 0 ? soleKey : chosen;
    const [series, height] = [column.byKey[key] ?? column.all, column.type === "text" ? 110 : 190];
    const where = key === chosen ? [] : ["· all at ", verbatim(report.keys.labels[key] ?? ""), ", shown alone "];
    grain.replaceChildren(...where, grainOf(report, column, series));
    overview.replaceChildren(
      series.buckets.length > 0
        ? seriesChart(report.axis, column, series, { height, group: "columns" })
        : note("No row has an event time."),
    );
  };
  return { element, show };
}

/**
 * What a point of the chart stands for.
 * @param {Report} report
 * @param {Column} column
 * @param {Series} series
 */
function grainOf({ axis }, { type }, { width, buckets }) {
  const isMerged = buckets.some(([, rows]) => rows > 1);
  const each = axis === "time" && width < 1e-3 ? "at each time" : `per ${extent(axis, width)}`;
  if (type === "text") return isMerged ? `· changed cells ${each}` : "· changed cells";
  const parts = [type === "time" && "shift from the clean time", isMerged && `least to greatest ${each}`];
  return parts.map((part) => (part ? `· ${part} ` : "")).join("");
}

/**
 * @param {Report} report
 * @param {Column} column
 */
function closeUps({ axis, keys }, column) {
  const showsEveryRow = column.all.buckets.length < 300 && column.all.buckets.every(([, rows]) => rows === 1);
  if (showsEveryRow || column.type === "text") return [];
  return column.closeUps.map(({ rule, key, series }) => {
    const label = keys.labels[key];
    const where = label === undefined ? [] : [" at ", verbatim(label)];
    const caption = make("figcaption", "note", "Close-up: ", verbatim(rule), ...where);
    return make("figure", "", caption, seriesChart(axis, column, series, { height: 130 }));
  });
}

/** @param {Column} column */
function examples(column) {
  const rows = column.examples.map(({ id, rule, before, after }) => [id, rule, before, after].map(verbatim));
  const headings = ["Id", "Rule", "Before", "After"];
  const list = table(
    headings.map((heading) => [heading, ""]),
    rows,
  );
  return make("figure", "examples", make("figcaption", "note", "First changes"), list);
}
