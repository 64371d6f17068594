// What is drawn over a picture: the tiles in work, who rendered each, or what each cost.
import { COST_STOPS, costColor, workerColor } from "./colors.js";
import { h } from "./dom.js";
import { duration, whole } from "./format.js";
import { workerName } from "./widgets.js";

/** @typedef {import("./api.js").Tiles} Tiles */

const QUEUED = 0, LEASED = 1, DONE = 2;
const LEGEND_WORKERS_MAX = 12;

/**
 * The ends of the cost scale, without the extremes: one tile that lost its core should not flatten the rest.
 * @param {Tiles} tiles
 */
function costRange(tiles) {
  const costs = Float64Array.from(tiles.cost_us.filter((cost) => cost > 0)).sort();
  const outliers = Math.floor(costs.length / 50), low = costs[outliers] || 1;
  return { low, high: Math.max(costs[costs.length - 1 - outliers] || 1, 2 * low) };
}

/**
 * With a dark edge, so that they show on any picture.
 * @param {CanvasRenderingContext2D} pen @param {number[]} box @param {string} color @param {number} weight
 */
function strokeCorners(pen, [x, y, width, height], color, weight) {
  const inset = 1.5 * weight, arm = Math.min(width, height) / 4;
  pen.beginPath();
  for (const [cornerX, towardX] of [[x + inset, arm], [x + width - inset, -arm]]) {
    for (const [cornerY, towardY] of [[y + inset, arm], [y + height - inset, -arm]]) {
      pen.moveTo(cornerX + towardX, cornerY);
      pen.lineTo(cornerX, cornerY);
      pen.lineTo(cornerX, cornerY + towardY);
    }
  }
  Object.assign(pen, { globalAlpha: 0.55, strokeStyle: "#000", lineWidth: 2 * weight, lineCap: "round" }).stroke();
  Object.assign(pen, { globalAlpha: 1, strokeStyle: color, lineWidth: weight }).stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {Tiles} tiles @param {string} mode */
export function drawOverlay(pen, tiles, mode) {
  const { width, height } = pen.canvas, { low, high } = costRange(tiles);
  const colors = tiles.workers.map(workerColor), side = tiles.tile_side * width / tiles.width;
  const gap = side >= 10 ? 1 : 0;
  const weight = Math.max(Math.min(side / 16, 2 * devicePixelRatio), 1);
  tiles.state.forEach((state, index) => {
    const column = index % tiles.columns, row = Math.floor(index / tiles.columns);
    const x = Math.round(column * side), y = Math.round(row * side);
    const right = Math.min(Math.round((column + 1) * side), width);
    const bottom = Math.min(Math.round((row + 1) * side), height);
    const color = colors[tiles.worker[index]] || "#888";
    if (state === LEASED) {
      strokeCorners(pen, [x, y, right - x, bottom - y], color, weight);
    } else if (state === DONE && mode !== "picture") {
      pen.globalAlpha = mode === "cost" ? 0.8 : 0.5;
      pen.fillStyle = mode === "cost" ? costColor(Math.log(tiles.cost_us[index] / low) / Math.log(high / low)) : color;
      pen.fillRect(x, y, right - x - gap, bottom - y - gap);
    }
  });
}

/** @param {Tiles} tiles @param {number} x @param {number} y Both from 0 to 1. */
export function describeTile(tiles, x, y) {
  const column = Math.floor(x * tiles.width / tiles.tile_side), row = Math.floor(y * tiles.height / tiles.tile_side);
  const index = row * tiles.columns + column, state = tiles.state[index], name = tiles.workers[tiles.worker[index]];
  const cost = tiles.cost_us[index] ? duration(tiles.cost_us[index] / 1e6) : "done";
  return [
    name && workerName(name),
    h("span", {}, state === QUEUED ? "queued" : state === LEASED ? "in work" : cost),
    h("span.muted", {}, `at ${column * tiles.tile_side}, ${row * tiles.tile_side}`),
  ];
}

/** @param {Tiles} tiles @param {string} mode */
export function overlayLegend(tiles, mode) {
  if (mode === "cost") {
    const { low, high } = costRange(tiles), stops = COST_STOPS.map((stop) => `rgb(${stop.join(" ")})`);
    const ramp = h("i.ramp", { style: { background: `linear-gradient(to right, ${stops.join(",")})` } });
    return [h("span", {}, duration(low / 1e6)), ramp, h("span", {}, `${duration(high / 1e6)} a tile`)];
  }
  const shares = tiles.workers.map((name) => ({ name, count: 0 }));
  tiles.worker.forEach((worker, index) => {
    if (worker >= 0 && tiles.state[index] === DONE) {
      shares[worker].count++;
    }
  });
  const shown = shares.sort((a, b) => b.count - a.count).slice(0, LEGEND_WORKERS_MAX);
  return [
    ...shown.map(({ name, count }) =>
      h("span.entry", { key: name }, workerName(name), h("span.muted", {}, whole(count)))),
    shares.length > shown.length && h("span.muted", {}, `and ${whole(shares.length - shown.length)} more`),
  ];
}
