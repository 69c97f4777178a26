/** @typedef {"time" | "row"} AxisKind Times are seconds on a wall clock, so they are shown as if in UTC. */

/** @type {[seconds: number, unit: string][]} */
const UNITS = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
  [1e-3, "ms"],
];

/** @param {string} path */
export function fileName(path) {
  return path.replace(/^.*[/\\]/, "");
}

/** @param {number} count */
export function grouped(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = (100 * part) / Math.max(whole, 1);
  return share > 0 && share < 0.005 ? "< 0.01%" : `${share.toFixed(2)}%`;
}

/**
 * Short enough for an axis.
 * @param {number} value
 */
export function tick(value) {
  const [size, rounded] = [Math.abs(value), Number(value.toPrecision(14))];
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return rounded.toExponential().replace("+", "");
  return rounded.toLocaleString("en-US", { maximumFractionDigits: 14 });
}

/** @param {number} seconds */
export function duration(seconds) {
  const [length, unit] = UNITS.find(([length]) => Math.abs(seconds) >= length) ?? [1, "s"];
  return `${Number((seconds / length).toPrecision(4))} ${unit}`;
}

/**
 * @param {AxisKind} axis
 * @param {number} x
 */
export function place(axis, x) {
  if (axis === "row") return `row ${grouped(Math.max(x, 1))}`;
  const micros = Math.round((x - Math.floor(x)) * 1e6);
  const stamp = new Date(1000 * Math.floor(x)).toISOString().replace("T", " ").slice(0, -5);
  return `${stamp}.${String(micros).padStart(6, "0")}`.replace(/(:00)?\.0{6}$|000$/, "");
}

/**
 * @param {AxisKind} axis
 * @param {number} width
 */
export function extent(axis, width) {
  return axis === "row" ? counted(width, "row") : duration(width);
}
