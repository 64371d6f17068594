// Numbers as people read them.

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const CLOCK = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit", second: "2-digit" });

/** @param {number} value */
export function whole(value) {
  return WHOLE.format(value);
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Three figures, and the prefix that goes with them.
 * @param {number} value @returns {[string, string]}
 */
export function scaled(value) {
  const prefixes = ["", "k", "M", "G", "T", "P"];
  let step = 0;
  for (; value >= 999.5 && step < prefixes.length - 1; step++) {
    value /= 1000;
  }
  return [step ? value.toPrecision(3) : whole(value), prefixes[step]];
}

/** @param {number} value @param {string} unit */
export function quantity(value, unit) {
  return scaled(value).join(" ") + unit;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 0.001) {
    return `${Math.round(Math.max(seconds, 0) * 1e6)} µs`;
  }
  if (seconds < 1) {
    return `${Number((seconds * 1000).toPrecision(2))} ms`;
  }
  if (seconds < 9.95) {
    return `${Number(seconds.toFixed(1))} s`;
  }
  const total = Math.round(seconds);
  if (total < 60) {
    return `${total} s`;
  }
  if (total < 3600) {
    return `${Math.floor(total / 60)} min ${total % 60} s`;
  }
  if (total < 86400) {
    return `${Math.floor(total / 3600)} h ${Math.floor(total / 60) % 60} min`;
  }
  return `${Math.floor(total / 86400)} d ${Math.floor(total / 3600) % 24} h`;
}

/** @param {number} time Unix seconds. */
export function ago(time) {
  const minutes = Math.floor((Date.now() / 1000 - time) / 60);
  if (minutes < 1) {
    return "just now";
  }
  if (minutes < 60) {
    return `${minutes} min ago`;
  }
  return minutes < 1440 ? `${Math.floor(minutes / 60)} h ago` : `${plural(Math.floor(minutes / 1440), "day")} ago`;
}

/** @param {number} time Unix seconds. */
export function clock(time) {
  return CLOCK.format(time * 1000);
}

/**
 * Rounded down, so that only a finished job reads 100%.
 * @param {number} share
 */
export function percent(share) {
  return `${Math.floor(share * 100)}%`;
}
