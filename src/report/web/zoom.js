import { button, make } from "./dom.js";

/** @typedef {[from: number, to: number]} Span */

/** What some charts and lists show of their axis. It outlives them, so a new key or a new run keeps it. */
export class Zoom {
  /** @type {Span | undefined} Nothing while all is shown. */
  span;

  /** @param {Span | undefined} span */
  set(span) {
    this.span = span;
    for (const follower of document.querySelectorAll("[data-follows-zoom]")) {
      follower.dispatchEvent(new CustomEvent("zoom", { detail: this }));
    }
  }

  /**
   * The element holds the listener, so both go when it leaves the page.
   * @param {HTMLElement} element
   * @param {() => void} listener
   */
  follow(element, listener) {
    element.dataset.followsZoom = "";
    element.addEventListener("zoom", (event) => event instanceof CustomEvent && event.detail === this && listener());
  }

  /** The way back for those without a mouse or a keyboard. */
  resetButton() {
    const element = button("reset", () => this.set(undefined), "Reset zoom");
    const show = () => element.classList.toggle("idle", !this.span);
    this.follow(element, show);
    show();
    return element;
  }
}

/**
 * @param {string} version
 * @param {boolean} hasCharts
 */
export function footer(version, hasCharts) {
  const help =
    "Point at a chart or tap it for its values, drag across it to zoom, and double-click to go back. " +
    "Or reach it with Tab: ← and → move, with Shift from fault to fault, + and − zoom, and Esc goes back. ";
  return make("footer", "note", hasCharts && help, `Made by pol ${version}.`);
}
