import { make } from "./dom.js";
import { hideTip, showTip } from "./tip.js";

/** @import { Span } from "./zoom.js" */

/**
 * @typedef {object} Stop A place at which a chart has something to tell.
 * @property {number} x
 * @property {number | null} [y] Null for a mark at the foot, and absent for a point of the series.
 * @property {boolean} isFault
 * @property {() => string[]} describe
 */

/**
 * @typedef {object} Surface What the cursor needs of its chart.
 * @property {HTMLElement} element
 * @property {uPlot} plot
 * @property {() => Stop[]} stops In the order of the axis.
 * @property {() => number} step
 * @property {() => Span} view
 * @property {(span: Span | undefined) => void} zoomTo
 */

/** In pixels: how near the pointer must be to a mark, and how far it must be dragged to zoom. */
const REACH = 14;
const LEAST_DRAG = 6;

/**
 * The index of the first item at or after a place.
 * @param {{x: number}[]} items
 * @param {number} x
 */
export function firstFrom(items, x) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle]?.x ?? x) < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Reads and zooms a chart by mouse, finger or keyboard. */
export class Cursor {
  /** @type {Cursor | undefined} The one that has the tip. */
  static #active;
  /** @type {Stop | undefined} */
  #at;
  /** @type {number | undefined} */
  #dragStart;
  #line = make("i", "cursor");
  #ring = make("i", "ring");
  #selection = make("i", "selection");
  #surface;

  /** @param {Surface} surface */
  constructor(surface) {
    this.#surface = surface;
    const { element, plot, zoomTo } = surface;
    plot.over.append(this.#selection, this.#line, this.#ring);
    this.#selection.hidden = this.#line.hidden = this.#ring.hidden = true;
    plot.over.addEventListener("pointerdown", (event) => this.#press(event));
    plot.over.addEventListener("pointermove", (event) => this.#move(event));
    plot.over.addEventListener("pointerup", (event) => this.#release(event));
    plot.over.addEventListener("pointercancel", () => this.#endDrag());
    // A finger leaves as soon as it has tapped.
    plot.over.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.hide());
    plot.over.addEventListener("dblclick", () => zoomTo(undefined));
    element.addEventListener("keydown", (event) => this.#key(event));
    element.addEventListener("focus", () => element.matches(":focus-visible") && this.#visit(this.#index()));
    element.addEventListener("blur", () => this.hide());
  }

  /** @param {Stop | undefined} stop */
  show(stop) {
    if (Cursor.#active !== this) Cursor.#active?.hide();
    if (!stop) return this.hide();
    [Cursor.#active, this.#at] = [this, stop];
    const { plot } = this.#surface;
    const area = plot.over.getBoundingClientRect();
    const left = Math.max(0, Math.min(plot.valToPos(stop.x, "x"), area.width));
    this.#line.hidden = false;
    this.#ring.hidden = stop.y === undefined;
    this.#line.style.left = this.#ring.style.left = `${left}px`;
    this.#ring.style.top = `${this.#top(stop)}px`;
    showTip(stop.describe(), area.left + left, area);
  }

  hide() {
    this.#line.hidden = this.#ring.hidden = true;
    if (Cursor.#active !== this) return;
    Cursor.#active = undefined;
    hideTip();
  }

  /** After the chart has moved, or has got new points. */
  refresh() {
    if (Cursor.#active === this) this.show(this.#surface.stops()[this.#index()]);
  }

  /** @param {Stop} stop */
  #top({ y }) {
    const { plot } = this.#surface;
    const foot = plot.over.clientHeight;
    return typeof y === "number" ? Math.max(0, Math.min(plot.valToPos(y, "y"), foot)) : foot - 4;
  }

  /** @param {PointerEvent} event */
  #place(event) {
    const area = this.#surface.plot.over.getBoundingClientRect();
    return { left: Math.max(0, Math.min(event.clientX - area.left, area.width)), top: event.clientY - area.top };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    this.#dragStart = this.#place(event).left;
    this.#surface.plot.over.setPointerCapture(event.pointerId);
    this.#move(event);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { left, top } = this.#place(event);
    const start = this.#dragStart ?? left;
    this.#selection.hidden = Math.abs(left - start) < LEAST_DRAG;
    Object.assign(this.#selection.style, { left: `${Math.min(start, left)}px`, width: `${Math.abs(left - start)}px` });
    this.show(this.#nearest(left, top));
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const [{ plot, zoomTo }, { left }] = [this.#surface, this.#place(event)];
    const start = this.#dragStart ?? left;
    this.#endDrag();
    if (Math.abs(left - start) < LEAST_DRAG) return;
    this.hide();
    zoomTo([plot.posToVal(Math.min(start, left), "x"), plot.posToVal(Math.max(start, left), "x")]);
  }

  #endDrag() {
    this.#dragStart = undefined;
    this.#selection.hidden = true;
  }

  /**
   * A mark near the pointer, or else the nearest point. Where points are far apart, it is enough to be above a mark.
   * @param {number} left
   * @param {number} top
   */
  #nearest(left, top) {
    const { plot, stops, step } = this.#surface;
    const [all, x] = [stops(), plot.posToVal(left, "x")];
    const across = (/** @type {Stop} */ stop) => Math.abs(plot.valToPos(stop.x, "x") - left);
    const distance = (/** @type {Stop} */ stop) => Math.hypot(across(stop), this.#top(stop) - top);
    const column = Math.min((plot.valToPos(x + step(), "x") - left) / 2, REACH);
    const near = all.slice(...[-REACH, REACH].map((side) => firstFrom(all, plot.posToVal(left + side, "x"))));
    const marks = near.filter((stop) => stop.y !== undefined && (distance(stop) <= REACH || across(stop) <= column));
    const isPoint = (/** @type {Stop} */ stop) => stop.y === undefined;
    const after = firstFrom(all, x);
    const points = [this.#find(after - 1, -1, isPoint), this.#find(after, 1, isPoint)].flatMap((at) => all[at] ?? []);
    return marks.sort((a, b) => distance(a) - distance(b))[0] ?? points.sort((a, b) => across(a) - across(b))[0];
  }

  /**
   * The index of the first such stop from an index on, or -1.
   * @param {number} from
   * @param {number} direction
   * @param {(stop: Stop) => boolean} isWanted
   */
  #find(from, direction, isWanted) {
    const all = this.#surface.stops();
    for (let index = from, stop = all[index]; stop; index += direction, stop = all[index]) {
      if (isWanted(stop)) return index;
    }
    return -1;
  }

  /** Where the cursor is, or else the first stop in view. */
  #index() {
    const [all, [from, to]] = [this.#surface.stops(), this.#surface.view()];
    const reach = this.#at?.y === undefined ? this.#surface.step() / 2 : 0;
    const at = this.#at && this.#at.x >= from - reach && this.#at.x <= to + reach ? this.#at : undefined;
    const index = at ? all.indexOf(at) : -1;
    return index >= 0 ? index : Math.min(firstFrom(all, at?.x ?? from), all.length - 1);
  }

  /**
   * Goes to a stop, and brings it into view.
   * @param {number} index
   */
  #visit(index) {
    const [stop, [from, to]] = [this.#surface.stops()[index], this.#surface.view()];
    if (!stop) return;
    this.#at = stop;
    if (stop.x < from || stop.x > to) this.#surface.zoomTo([stop.x - (to - from) / 2, stop.x + (to - from) / 2]);
    this.show(stop);
  }

  /** @param {number} factor */
  #zoomAround(factor) {
    const [stop, [from, to]] = [this.#surface.stops()[this.#index()], this.#surface.view()];
    const [x, half] = [stop?.x ?? (from + to) / 2, (factor * (to - from)) / 2];
    this.#surface.zoomTo([x - half, x + half]);
    this.show(stop);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const [all, index, [from, to]] = [this.#surface.stops(), this.#index(), this.#surface.view()];
    const step = (/** @type {number} */ way) =>
      this.#visit(this.#find(index + way, way, (stop) => stop.isFault || !event.shiftKey));
    const leap = (/** @type {number} */ way) => {
      const far = firstFrom(all, (all[index]?.x ?? from) + (way * (to - from)) / 10);
      this.#visit(Math.max(0, Math.min(far === index ? far + way : far, all.length - 1)));
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      PageUp: () => leap(-1),
      PageDown: () => leap(1),
      Home: () => this.#visit(0),
      End: () => this.#visit(all.length - 1),
      "+": () => this.#zoomAround(1 / 3),
      "=": () => this.#zoomAround(1 / 3),
      "-": () => this.#zoomAround(3),
      Escape: () => this.#surface.zoomTo(undefined),
    };
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]?.();
  }
}
