// The colours that carry data.

/** @type {Map<string, number>} */
const workerNumbers = new Map();

/**
 * Hues a golden angle apart, given out as names are first seen, so that a small farm's are all unlike.
 * @param {string} name
 */
export function workerColor(name) {
  if (!workerNumbers.has(name)) {
    workerNumbers.set(name, workerNumbers.size);
  }
  return `hsl(${(195 + Number(workerNumbers.get(name)) * 137.5) % 360} 78% 60%)`;
}

/** From cheap to dear, ever lighter, so that it reads without telling hues apart. */
export const COST_STOPS = [[38, 24, 96], [137, 34, 122], [226, 84, 72], [252, 172, 52], [252, 250, 180]];

/** @param {number} share From 0 to 1. */
export function costColor(share) {
  const position = Math.min(Math.max(share, 0), 0.999) * (COST_STOPS.length - 1);
  const [from, to] = COST_STOPS.slice(Math.floor(position));
  return `rgb(${from.map((part, index) => Math.round(part + (to[index] - part) * (position % 1))).join(" ")})`;
}
