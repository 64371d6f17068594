// Rays a second over the last minutes.
import { h } from "./dom.js";
import { clock, duration, plural, quantity, scaled, whole } from "./format.js";

/** @typedef {import("./api.js").Sample} Sample */

export const CHART_SECONDS = 300;
const SECONDS_MIN = 30;
const SMOOTHING = 3; // rays count as their tile arrives, so single seconds are jagged

/**
 * The next number up that reads well, and whose half does.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((factor) => factor * power >= value) || 10);
}

/** @param {Sample[]} samples */
function smoothedRates(samples) {
  return samples.map((_, index) => {
    const recent = samples.slice(Math.max(index + 1 - SMOOTHING, 0), index + 1);
    return recent.reduce((sum, sample) => sum + sample.rays_per_s, 0) / recent.length;
  });
}

/** @param {number} value */
function axisLabel(value) {
  const [number, prefix] = scaled(value);
  return `${Number(number)}${prefix}`;
}

export class Chart {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    /**
     * Where the pointer is, from 0 at the left to 1.
     * @type {?number}
     */
    this.pointer = null;
  }

  /** @param {?PointerEvent} event */
  point(event) {
    const box = event && /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    this.pointer = event && box && (event.clientX - box.left) / box.width;
    this.redraw();
  }

  /** @param {Sample[]} samples */
  view(samples) {
    const rates = smoothedRates(samples);
    const span = Math.max(samples.length - 1, SECONDS_MIN), first = span + 1 - samples.length;
    const peak = Math.max(0, ...rates), top = roundUp(peak || 1e6);
    const line = rates.map((rate, index) => `${first + index},${(100 - 100 * rate / top).toFixed(1)}`).join(" ");
    const index = this.pointer === null ? -1 : Math.round(this.pointer * span) - first;
    const sample = samples[index];
    const props = {
      viewBox: `0 0 ${span} 100`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `Throughput over the last ${duration(span)}, at most ${quantity(peak, "rays/s")}`,
      onpointermove: (/** @type {PointerEvent} */ event) => this.point(event),
      onpointerleave: () => this.point(null),
    };
    return h("figure.chart", {},
      h("div.axis", { "aria-hidden": "true" }, [top, top / 2, 0].map((value) => h("span", {}, axisLabel(value)))),
      h("svg", props,
        [0, 50, 100].map((y) => h("line.grid", { x1: 0, x2: span, y1: y, y2: y })),
        line && h("path.area", { d: `M${first},100 ${line} V100 Z` }),
        line && h("path.line", { d: `M${line}` }),
        sample && h("line.cursor", { x1: first + index, x2: first + index, y1: 0, y2: 100 })),
      h("figcaption", {}, sample
        ? [h("span", {}, clock(sample.time)), h("span", {}, [quantity(rates[index], "rays/s"),
          `${whole(sample.tiles_per_s)} tiles/s`, plural(sample.busy_worker_count, "worker")].join(" · "))]
        : [h("span", {}, `${duration(span).replace(/ 0 s$/, "")} ago`), h("span", {}, "now")]));
  }
}
