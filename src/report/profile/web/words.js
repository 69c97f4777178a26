import { verbatim } from "../../web/dom.js";
import { tick } from "../../web/format.js";

/** @import { Cell } from "./types" */

/**
 * Rounded down as in the terminal, so only what is perfect reads as 100%.
 * @param {number | null | undefined} share
 */
export function score(share) {
  if (typeof share !== "number") return "–";
  return share === 1 ? "100%" : `${(Math.floor(1e4 * share + 1e-9) / 100).toFixed(2)}%`;
}

/**
 * A computed figure, to a few digits.
 * @param {Cell | undefined} value
 */
export function roughly(value) {
  if (typeof value !== "number") return String(value ?? "–");
  const size = Math.abs(value);
  return tick(size >= 1e3 && size < 1e9 ? Math.round(value) : Number(value.toPrecision(4)));
}

/**
 * A value of the input.
 * @param {Cell | undefined} value
 */
export function cell(value) {
  return value === null || value === undefined ? "–" : verbatim(String(value));
}
