// The figures and the history beside a job's picture.
import { call } from "./api.js";
import { workerColor } from "./colors.js";
import { h } from "./dom.js";
import { ago, clock, duration, percent, quantity, whole } from "./format.js";
import { bar, panel, workerName } from "./widgets.js";

/** @typedef {import("./api.js").Stats} Stats */
/** @typedef {import("./api.js").JobEvent} JobEvent */

const SHARES_MAX = 8;
const EVENTS_MAX = 100;

/** @param {import("./api.js").Job} job @param {Stats} stats */
export function detailsPanel(job, stats) {
  const preparing = stats.stages.fetch_s + stats.stages.load_s + stats.stages.build_s;
  const facts = [
    ["Submitted", ago(job.submitted_at)],
    ["Elapsed", stats.wall_s && duration(stats.wall_s)],
    ["Tiles", `${whole(job.tiles_done)} of ${whole(job.tile_count)}`],
    ["Rays", job.rays && quantity(job.rays, "")],
    ["Mean speed", job.rays && stats.wall_s && quantity(job.rays / stats.wall_s, "rays/s")],
    ["Thread time", stats.thread_s && duration(stats.thread_s)],
    ["Loading and BVH", preparing && duration(preparing)],
  ];
  return panel("Details", h("dl.facts", {}, facts.flatMap(([name, value]) =>
    [h("dt", {}, String(name)), h("dd", {}, String(value || "–"))])));
}

/** @param {Stats} stats */
export function sharesPanel({ workers }) {
  const total = workers.reduce((sum, worker) => sum + worker.tiles, 0);
  const busiest = workers.filter((worker) => worker.tiles).sort((a, b) => b.tiles - a.tiles);
  return total > 0 && panel("Share of tiles",
    h("ul.meters", {}, busiest.slice(0, SHARES_MAX).map(({ name, tiles }) => h("li", { key: name },
      workerName(name), h("span.muted", {}, percent(tiles / total)), bar(tiles / total, name, workerColor(name))))),
    busiest.length > SHARES_MAX && h("p.muted", {}, `and ${whole(busiest.length - SHARES_MAX)} more`));
}

/**
 * Asks only for what has happened since.
 * @param {number} id @param {JobEvent[]} known
 */
export async function loadEvents(id, known) {
  return known.concat(await call(`jobs/${id}/logs?offset=${known.length}`));
}

/** @param {JobEvent[]} events */
export function eventsPanel(events) {
  const rows = events.map((event, index) => ({ event, index })).slice(-EVENTS_MAX).reverse();
  return panel("Log",
    h("ol.events", {}, rows.map(({ event, index }) => h("li", { key: index, "data-level": event.level },
      h("time.muted", { title: new Date(event.time * 1000).toLocaleString() }, clock(event.time)),
      h("span", {}, event.message)))),
    events.length > EVENTS_MAX && h("p.muted", {}, `The last ${EVENTS_MAX}. rtctl logs prints them all.`));
}
