/** @import { Column, Trend, Values } from "./types" */

/**
 * A drawing in a box of one by one, which is stretched to its room.
 * @param {string} label
 * @param {[classes: string, path: string][]} paths
 */
function glyph(label, paths) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("class", "glyph");
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.role = "img";
  svg.ariaLabel = label;
  for (const [classes, outline] of paths) {
    const path = svg.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
    path.setAttribute("class", classes);
    path.setAttribute("d", outline);
  }
  return svg;
}

/**
 * Where a value lies between two others, from 0 to 1. Halves keep the greatest floats from overflowing.
 * @param {number} least
 * @param {number} greatest
 * @returns {(value: number) => number}
 */
function between(least, greatest) {
  const span = greatest / 2 - least / 2;
  return (value) => (span > 0 ? (value / 2 - least / 2) / span : 0.5);
}

/** @param {Column} column */
export function boxPlot({ name, min, max, quantiles }) {
  const at = between(Number(min), Number(max));
  const [p5, p25, p50, p75, p95] = ["0.05", "0.25", "0.5", "0.75", "0.95"].map((rank) => at(Number(quantiles?.[rank])));
  return glyph(`Distribution of ${name}`, [
    ["faint", "M0 .5H1M0 .35V.65M1 .35V.65"],
    ["stroke", `M${p5} .5H${p95}`],
    ["box", `M${p25} .2H${p75}V.8H${p25}Z`],
    ["median", `M${p50} .2V.8`],
  ]);
}

/**
 * @param {string} name
 * @param {Values} means
 */
export function sparkline(name, means) {
  const known = means.filter((mean) => mean !== null);
  const at = between(Math.min(...known), Math.max(...known));
  const steps = means.map((mean, index) => {
    if (mean === null) return "";
    const point = `${(index + 0.5) / means.length} ${0.9 - 0.8 * at(mean)}`;
    return typeof means[index - 1] === "number" ? `L${point}` : `M${point}h0`;
  });
  return glyph(`Mean of ${name} by window`, [["stroke", steps.join("")]]);
}

/**
 * Nulls rise from a line and inaccurate values hang from it. Square roots let a small share show beside a large one.
 * @param {string} name
 * @param {Trend} trend
 */
export function faultBars(name, { completeness, accuracy }) {
  /** @type {(shares: Values, direction: number) => string} */
  const outline = (shares, direction) => {
    const width = 1 / shares.length;
    const heights = shares.map((share) => (direction * Math.sqrt(1 - (share ?? 1))) / 2);
    return heights.map((height, at) => (height ? `M${at * width} .5v${height}h${width}V.5Z` : "")).join("");
  };
  return glyph(`Nulls and inaccurate values of ${name} by window`, [
    ["faint", "M0 .5H1"],
    ["nulls", outline(completeness, -1)],
    ["outliers", outline(accuracy, 1)],
  ]);
}
