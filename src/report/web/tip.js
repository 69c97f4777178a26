import { make } from "./dom.js";

const TIP_GAP = 12;
const SCREEN_MARGIN = 6;

/** The one tip of the page. Screen readers read it out as it changes. */
const tip = Object.assign(make("div", "tip"), { role: "tooltip", ariaLive: "polite" });
document.body.append(tip);

/**
 * Puts it beside a place in a chart or, where the screen is too narrow for that, above or below the chart.
 * @param {string[]} lines
 * @param {number} x On the screen.
 * @param {DOMRect} area That of the chart.
 */
export function showTip(lines, x, area) {
  const text = lines.join("\n");
  if (tip.textContent !== text) tip.textContent = text;
  Object.assign(tip.style, { left: "0", top: "0" });
  const [{ width, height }, { clientWidth, clientHeight }] = [tip.getBoundingClientRect(), document.documentElement];
  const fits = (/** @type {number} */ left) => left >= SCREEN_MARGIN && left + width <= clientWidth - SCREEN_MARGIN;
  const beside = [x + TIP_GAP, x - TIP_GAP - width].find(fits);
  const above = area.top - TIP_GAP - height;
  const top = beside !== undefined ? area.top : above >= SCREEN_MARGIN ? above : area.bottom + TIP_GAP;
  /** @type {(start: number, length: number, room: number) => number} */
  const within = (start, length, room) => Math.max(SCREEN_MARGIN, Math.min(start, room - SCREEN_MARGIN - length));
  tip.style.left = `${scrollX + within(beside ?? x - width / 2, width, clientWidth)}px`;
  tip.style.top = `${scrollY + within(top, height, clientHeight)}px`;
}

export function hideTip() {
  tip.textContent = "";
  tip.removeAttribute("style");
}
