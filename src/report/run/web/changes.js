import { button, make, note, patch, table, verbatim } from "../../web/dom.js";
import { counted, duration, grouped, place } from "../../web/format.js";

/** @import { Change, Effect, Report, Scene, Track } from "./types" */

const ROWS_OF_LIST = 6;
const CHANGES_IN_TIP = 3;

/**
 * @param {Track} track
 * @returns {Change[]} In the order of the axis.
 */
export function changesOf(track) {
  const changes = track.changes.flatMap(({ rule, effect, items }) =>
    items.map(([x, key, id, before, after, clean, polluted]) => {
      // Changes of one size differ in their last digits.
      const size = clean === null || polluted === null ? 0 : Math.fround(Math.abs(polluted - clean));
      return { rule, effect, x: x ?? Infinity, key, id, before, after, clean, polluted, size };
    }),
  );
  return changes.sort((a, b) => a.x - b.x || 0);
}

/** @type {Record<Exclude<Effect, "edit">, (size: number) => string>} */
const ROW_EFFECTS = {
  drop: () => "dropped",
  duplicate: (copies) => (copies === 1 ? "1 copy" : `${grouped(copies)} copies`),
  delay: (seconds) => `delayed by ${duration(seconds)}`,
  hold: () => "held back",
  cut: () => "cut short",
};

/**
 * @param {Report} report
 * @param {number | null} key
 */
export function keyName({ keys }, key) {
  return key === null ? undefined : keys.labels[key] || "(empty)";
}

/**
 * @param {Change} change
 * @param {number | undefined} key Nothing for all together.
 */
export function isAtKey(change, key) {
  return key === undefined || change.key === key;
}

/**
 * The lines of a tip.
 * @param {Report} report
 * @param {Change[]} changes
 */
export function describeChanges(report, changes) {
  const lines = changes.slice(0, CHANGES_IN_TIP).flatMap((change, at) => {
    const { x, key, id, rule, effect, before, after, polluted } = change;
    const isSameRow = id === changes[at - 1]?.id && key === changes[at - 1]?.key;
    const row = [place(report.axis, x), keyName(report, key), (report.axis === "time" || id !== `${x}`) && `id ${id}`];
    const what = effect === "edit" ? `${before || "empty"} → ${after || "empty"}` : ROW_EFFECTS[effect](polluted ?? 0);
    return [...(isSameRow ? [] : [row.filter(Boolean).join(" · ")]), `${rule}: ${what}`];
  });
  return changes.length > CHANGES_IN_TIP ? [...lines, `and ${grouped(changes.length - CHANGES_IN_TIP)} more`] : lines;
}

/**
 * The changes within the zoom, the largest first.
 * @param {Scene} scene
 * @param {Change[]} changes
 * @param {number} count Of all changes, also those that the page has no room for.
 * @param {(change: Change) => void} visit
 */
export function changeList({ report, zoom }, changes, count, visit) {
  const element = make("figure", "changes");
  const isEdit = changes.some(({ effect }) => effect === "edit");
  const hasKeys = changes.some(({ key }) => key !== null);
  const headings = [report.axis === "time" ? "Time" : "Row", hasKeys && "Key", "Id", "Rule"].filter(
    (one) => one !== false,
  );
  /** @type {[string, string][]} */
  const columns = [...headings, ...(isEdit ? ["Before", "After"] : ["Change"])].map((heading, at) => [
    heading,
    at < headings.length ? "" : "outcome",
  ]);
  const row = (/** @type {Change} */ change) => {
    const { x, key, id, rule, effect, before, after, polluted } = change;
    return [
      x === Infinity ? "none" : button("link", () => visit(change), place(report.axis, x).replace("row ", "")),
      ...[...(hasKeys ? [keyName(report, key) ?? ""] : []), id, rule].map(verbatim),
      ...(effect === "edit" ? [before, after].map(verbatim) : [ROW_EFFECTS[effect](polluted ?? 0)]),
    ];
  };
  const largest = [...changes].sort((a, b) => b.size - a.size || 0);
  /** @param {number} first */
  const show = (first) => {
    const [from, to] = zoom.span ?? [-Infinity, Infinity];
    const inView = largest.filter(({ x }) => x >= from && x <= to);
    const shown = inView.slice(first, first + ROWS_OF_LIST);
    /** @type {(text: string, next: number) => HTMLElement} */
    const turn = (text, next) => {
      const exists = next >= 0 && next < inView.length;
      // A disabled button would lose the focus.
      return Object.assign(
        button("link", () => exists && show(next), text),
        { ariaDisabled: String(!exists) },
      );
    };
    const hasPages = inView.length > ROWS_OF_LIST;
    const caption = [
      hasPages && `${grouped(first + 1)} to ${grouped(first + shown.length)} of `,
      counted(inView.length, "change") + (zoom.span ? " in view" : "") + (inView.length > 1 ? ", largest first" : ""),
    ];
    const pages = hasPages ? [turn("Previous", first - ROWS_OF_LIST), turn("Next", first + ROWS_OF_LIST)] : [];
    patch(
      element,
      make("figcaption", "note", make("span", "", ...caption), ...pages),
      shown.length > 0 && table(columns, shown.map(row)),
      changes.length < count && note(`The page has room for ${grouped(changes.length)} of all ${grouped(count)}.`),
    );
  };
  zoom.follow(element, () => show(0));
  show(0);
  return element;
}
