import { colour } from "./chart.js";

/**
 * @param {string} name A colour of the style sheet.
 * @param {number} width
 * @returns {uPlot.Series}
 */
export function line(name, width) {
  const points = { show: false, filter: lonePoints, size: 2.5 * width, width: 0, fill: colour(name) };
  return { stroke: colour(name), width, points };
}

/**
 * The values between nulls, which no line reaches.
 * @param {uPlot} plot
 * @param {number} series
 */
function lonePoints(plot, series) {
  const has = Array.from(plot.data[series] ?? [], (value) => typeof value === "number");
  return has.flatMap((here, index) => (here && !has[index - 1] && !has[index + 1] ? [index] : []));
}

/**
 * @param {string} name
 * @param {number} size
 * @returns {uPlot.Series}
 */
export function dots(name, size) {
  return { paths: () => null, points: { show: true, size, width: 0, fill: colour(name) } };
}

/**
 * Bars of one width along the axis, however far apart they are.
 * @param {string} name
 * @param {number} step
 * @returns {uPlot.Series}
 */
export function bars(name, step) {
  /** @type {uPlot.Series.PathBuilder} */
  const paths = (plot, series, first, last) => {
    const [fill, floor] = [new Path2D(), plot.valToPos(0, "y", true)];
    for (let index = first; index <= last; index++) {
      const [x, value] = [plot.data[0][index], plot.data[series]?.[index]];
      if (x === undefined || !value) continue;
      const [left, width] = across(plot, x, step);
      // A lone error must show beside thousands.
      const height = Math.max(floor - plot.valToPos(value, "y", true), 2 * devicePixelRatio);
      fill.rect(left, floor - height, width > 3 ? width - 1 : width, height);
    }
    return { fill };
  };
  return { paths, fill: colour(name), width: 0, points: { show: false } };
}

/**
 * Fills the room of each point whose share is above zero, the more strongly the nearer that is to one.
 * @param {uPlot} plot
 * @param {{name: string, shares: number[], step: number, height?: number}} stripe With a height, it is a tick at the
 *   foot of the chart.
 */
export function stripes(plot, { name, shares, step, height }) {
  const { ctx: canvas, bbox: box } = plot;
  const tall = height === undefined ? box.height : height * devicePixelRatio;
  canvas.save();
  canvas.beginPath();
  canvas.rect(box.left, box.top, box.width, box.height);
  canvas.clip();
  canvas.fillStyle = colour(name)();
  shares.forEach((share, index) => {
    if (share === 0) return;
    const [left, width] = across(plot, plot.data[0][index] ?? 0, step);
    canvas.globalAlpha = 0.4 + 0.6 * Math.min(share, 1);
    canvas.fillRect(left, box.top + box.height - tall, width, tall);
  });
  canvas.restore();
}

/**
 * In whole pixels of the canvas, so that neighbours join without a seam.
 * @param {uPlot} plot
 * @param {number} x
 * @param {number} step
 * @returns {[left: number, width: number]}
 */
function across(plot, x, step) {
  const left = Math.round(plot.valToPos(x - step / 2, "x", true));
  return [left, Math.max(Math.round(plot.valToPos(x + step / 2, "x", true)) - left, 1)];
}
