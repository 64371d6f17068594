// The colours that carry data.

/** @type {Map<string, number>} */
const workerNumbers = new Map();

const FIRST_COLORS = ["#4cc2ff", "#ff7ab6", "#8be06a", "#b794ff", "#ffd84d", "#36dcc4", "#ff8a5c", "#7f95ff"];

/**
 * Given out as names are first seen, so that a small farm's are all unlike. Later hues are a golden angle apart.
 * @param {string} name
 */
export function workerColor(name) {
  if (!workerNumbers.has(name)) {
    workerNumbers.set(name, workerNumbers.size);
  }
  const number = Number(workerNumbers.get(name));
  return FIRST_COLORS[number] || `hsl(${number * 137.5 % 360} 70% ${50 + number % 3 * 11}%)`;
}

/** From cheap to dear, ever lighter, so that it reads without telling hues apart. */
export const COST_STOPS = [[38, 24, 96], [137, 34, 122], [226, 84, 72], [252, 172, 52], [252, 250, 180]];

/** @param {number} share From 0 to 1. */
export function costColor(share) {
  const position = Math.min(Math.max(share, 0), 0.999) * (COST_STOPS.length - 1);
  const [from, to] = COST_STOPS.slice(Math.floor(position));
  return `rgb(${from.map((part, index) => Math.round(part + (to[index] - part) * (position % 1))).join(" ")})`;
}
