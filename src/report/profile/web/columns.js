import { legend, make, note, patch, section, table, verbatim } from "../../web/dom.js";
import { counted, grouped, percent } from "../../web/format.js";
import { boxPlot, faultBars, sparkline } from "./glyphs.js";
import { cell, roughly } from "./words.js";

/** @import { Board, Column } from "./types" */

const RANKS = ["0.01", "0.05", "0.25", "0.5", "0.75", "0.95", "0.99"];

/** The folded tables stay from one update to the next, so that they stay open. */
export function columnProfiles() {
  const [overview, quantiles, frequent] = [make("div", "profiles"), make("div", ""), make("div", "")];
  const scope = note("Of all keys together.");
  const element = section(
    "Columns",
    scope,
    overview,
    make("details", "", make("summary", "", "Quantiles"), quantiles),
    make("details", "", make("summary", "", "Most frequent values"), frequent),
  );
  /** @param {Board} board */
  const show = ({ profile, history }) => {
    const { columns = [], moreColumns = 0 } = profile ?? {};
    element.hidden = columns.length === 0;
    scope.hidden = history.keys.length < 2;
    patch(
      overview,
      legend([
        ["area", "clean-area", "quartiles, with lines to 5% and 95%"],
        ["tick", "error", "nulls"],
        ["tick", "polluted", "outliers and invalid values"],
      ]),
      overviewTable(columns, history.trends),
      moreColumns > 0 ? note(`And ${counted(moreColumns, "more column")}, which --format json lists.`) : "",
    );
    patch(quantiles, quantileTable(columns));
    patch(frequent, frequentTable(columns));
  };
  return { element, show };
}

/**
 * @param {Column[]} columns
 * @param {import("./types").Trend[]} trends
 */
function overviewTable(columns, trends) {
  const rows = columns.map((column, at) => {
    const [{ name, count, nulls, invalid }, trend] = [column, trends[at]];
    return [
      verbatim(name),
      column.type,
      nulls > 0 ? percent(nulls, count + nulls) : make("span", "none", "0"),
      make("span", invalid > 0 ? "fault" : "none", grouped(invalid)),
      grouped(column.distinct),
      typeof column.mean === "number" && roughly(column.mean),
      typeof column.std === "number" && roughly(column.std),
      spread(column),
      trend && sparkline(name, trend.mean),
      trend && faultBars(name, trend),
    ];
  });
  return table(
    [
      ["Column", "name"],
      ["Type", "type"],
      ["Nulls", "number"],
      ["Invalid", "number"],
      ["Distinct ≈", "number"],
      ["Mean", "number"],
      ["Std. dev.", "number"],
      ["Values", "values"],
      ["Mean by window", "trend"],
      ["Faults by window", "trend"],
    ],
    rows,
  );
}

/** @param {Column} column */
function spread(column) {
  const { type, min, max, top, quantiles } = column;
  if (min === null && top.length === 0) return make("span", "none", "none");
  if (typeof min === "number" && quantiles) {
    return make("div", "spread", make("span", "", roughly(min)), boxPlot(column), make("span", "", roughly(max)));
  }
  if (type === "time") return `${min} to ${max}`;
  const parts = top.length === 0 ? [cell(min), " to ", cell(max)] : shares(column, 3);
  return make("div", "one-line", ...parts);
}

/**
 * @param {Column} column
 * @param {number} most
 */
function shares({ top, count: whole }, most) {
  return top
    .slice(0, most)
    .flatMap(({ value, count }) => [cell(value), make("span", "share", ` ${percent(count, whole)} `)]);
}

/** @param {Column[]} columns */
function quantileTable(columns) {
  const headings = ["Minimum", ...RANKS.map((rank) => `${Math.round(100 * Number(rank))}%`), "Maximum"];
  const rows = columns.flatMap(({ name, min, max, quantiles }) =>
    quantiles ? [[verbatim(name), ...[min, ...RANKS.map((rank) => quantiles[rank]), max].map(cell)]] : [],
  );
  /** @type {[string, string][]} */
  const numbers = headings.map((heading) => [heading, "number"]);
  return table([["Column", "name"], ...numbers], rows);
}

/** @param {Column[]} columns */
function frequentTable(columns) {
  const rows = columns.map((column) => [verbatim(column.name), make("div", "", ...shares(column, Infinity))]);
  return table(
    [
      ["Column", "name"],
      ["Values, each with its share of the cells that are not null", ""],
    ],
    rows,
  );
}
