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
 * For a series that is drawn by hand, and only counts towards the scale.
 * @returns {uPlot.Series}
 */
export function unseen() {
  return { paths: () => null, points: { show: false } };
}

/**
 * Fills the room of each point whose share is above zero, the more strongly the nearer that is to one.
 * @param {uPlot} plot
 * @param {{name: string, shares: number[], step: number, height?: number}} stripe With a height, it is a tick at the
 *   foot of the chart.
 */
export function stripes(plot, { name, shares, step, height }) {
  const tall = height === undefined ? plot.bbox.height : height * devicePixelRatio;
  paint(plot, name, (canvas) =>
    shares.forEach((share, index) => {
      if (share === 0) return;
      const [left, width] = across(plot, plot.data[0][index] ?? 0, step);
      canvas.globalAlpha = 0.4 + 0.6 * Math.min(share, 1);
      canvas.fillRect(left, plot.bbox.top + plot.bbox.height - tall, width, tall);
    }),
  );
}

/**
 * A box over the room of each point, from its least value to its greatest. A slope from one point to the next would
 * claim to know where in that room the values lie.
 * @param {uPlot} plot
 * @param {{name: string, extents: (number | null)[][], step: number, isFaint?: boolean}} band
 */
export function boxes(plot, { name, extents, step, isFaint = false }) {
  const shown = extents.flatMap(([least, greatest], index) => {
    const [left, width] = across(plot, plot.data[0][index] ?? 0, step);
    if (typeof least !== "number" || typeof greatest !== "number" || !isInSight(plot, left, width)) return [];
    return { left, width, top: level(plot, greatest), bottom: level(plot, least) };
  });
  const pen = Math.max(Math.round(devicePixelRatio), 1);
  paint(plot, `${name}-area`, (canvas) => {
    canvas.globalAlpha = isFaint ? 0.45 : 1;
    for (const { left, width, top, bottom } of shown) canvas.fillRect(left, top, width, bottom - top);
  });
  if (isFaint) return;
  paint(plot, name, (canvas) => {
    shown.forEach((box, at) => {
      const before = shown[at - 1];
      for (const edge of /** @type {const} */ (["top", "bottom"])) {
        canvas.fillRect(box.left, box[edge], box.width, pen);
        if (before && before.left + before.width >= box.left) {
          canvas.fillRect(box.left, Math.min(before[edge], box[edge]), pen, Math.abs(before[edge] - box[edge]));
        }
      }
    });
  });
}

/**
 * Upright lines at single places. One without values is a tick at the foot.
 * @param {uPlot} plot
 * @param {string} name
 * @param {{x: number, from?: number, to?: number}[]} lines
 */
export function stems(plot, name, lines) {
  const [foot, pen] = [plot.bbox.top + plot.bbox.height, Math.round((lines.length > 300 ? 1 : 2) * devicePixelRatio)];
  paint(plot, name, (canvas) => {
    for (const { x, from, to } of lines) {
      const start = from === undefined ? foot : level(plot, from);
      const end = to === undefined ? foot - 8 * devicePixelRatio : level(plot, to);
      canvas.fillRect(Math.round(plot.valToPos(x, "x", true) - pen / 2), start, pen, end - start);
    }
  });
}

/**
 * Dots at single places. The more neighbours one has, the smaller it is, so a lone one stands out beside thousands.
 * @param {uPlot} plot
 * @param {string} name
 * @param {{x: number, y: number}[]} places
 */
export function scatter(plot, name, places) {
  const side = 16 * devicePixelRatio;
  /** @type {Map<number, number>} */
  const crowds = new Map();
  const spots = places.map(({ x, y }) => {
    const [left, top] = [plot.valToPos(x, "x", true), level(plot, y)];
    const square = Math.floor(left / side) * 1000 + Math.floor(top / side);
    crowds.set(square, (crowds.get(square) ?? 0) + 1);
    return { left, top, square };
  });
  paint(plot, name, (canvas) => {
    for (const { left, top, square } of spots) {
      const crowd = places.length > 200 ? (crowds.get(square) ?? 1) : 1;
      const radius = (crowd > 12 ? 1 : crowd > 2 ? 1.5 : 2.5) * devicePixelRatio;
      if (crowd > 12) {
        canvas.fillRect(Math.round(left - radius), top - radius, 2 * radius, 2 * radius);
      } else {
        canvas.beginPath();
        canvas.arc(left, top, radius, 0, 2 * Math.PI);
        canvas.fill();
      }
    }
  });
}

/**
 * @param {uPlot} plot
 * @param {string} name
 * @param {(canvas: CanvasRenderingContext2D) => void} draw It stays within the axes.
 */
function paint({ ctx: canvas, bbox: box }, name, draw) {
  canvas.save();
  canvas.beginPath();
  canvas.rect(box.left, box.top, box.width, box.height);
  canvas.clip();
  canvas.fillStyle = colour(name)();
  draw(canvas);
  canvas.restore();
}

/**
 * @param {uPlot} plot
 * @param {number} value
 */
function level(plot, value) {
  return Math.round(Math.max(-1, Math.min(plot.valToPos(value, "y", true), plot.bbox.top + plot.bbox.height)));
}

/**
 * @param {uPlot} plot
 * @param {number} left
 * @param {number} width
 */
function isInSight({ bbox: box }, left, width) {
  return left + width > box.left && left < box.left + box.width;
}

/**
 * In whole pixels of the canvas, so that neighbours join without a seam, and never far beyond it.
 * @param {uPlot} plot
 * @param {number} x
 * @param {number} step
 * @returns {[left: number, width: number]}
 */
function across(plot, x, step) {
  const pixel = (/** @type {number} */ place) =>
    Math.round(Math.max(0, Math.min(plot.valToPos(place, "x", true), plot.ctx.canvas.width)));
  const left = pixel(x - step / 2);
  return [left, Math.max(pixel(x + step / 2) - left, 1)];
}
