// The figures and the history beside a job's picture.
import { call, fileUrl } from "./api.js";
import { workerColor } from "./colors.js";
import { h } from "./dom.js";
import { ago, clock, duration, percent, plural, quantity, whole } from "./format.js";
import { bar, panel, workerName } from "./widgets.js";

/** @typedef {import("./api.js").Stats} Stats */
/** @typedef {import("./api.js").JobEvent} JobEvent */
/** @typedef {import("./frames.js").Shot} Shot */

const SHARES_MAX = 8;
const EVENTS_MAX = 100;
const OPEN_WARNINGS_MAX = 3;
const DATE = new Intl.DateTimeFormat();

/** @param {import("./api.js").Job} job */
export function warningsNotice({ warnings, warning_count: count }) {
  /** @param {string[]} texts */
  const list = (texts) => h("ul", {}, texts.map((text) => h("li", {}, text)));
  const rest = warnings.slice(OPEN_WARNINGS_MAX);
  return count > 0 && h("section.notice.warning", {},
    h("strong", {}, plural(count, "warning")),
    list(warnings.slice(0, OPEN_WARNINGS_MAX)),
    rest.length > 0 && h("details", {}, h("summary", {}, `${whole(count - OPEN_WARNINGS_MAX)} more`), list(rest),
      count > warnings.length && h("p.muted", {}, `The master keeps the first ${warnings.length}.`)));
}

/**
 * @param {import("./api.js").Job} job @param {Shot[]} files Of one frame. @param {Shot} shot The one on show.
 * @param {(file: Shot) => void} choose
 */
export function filesPanel(job, files, shot, choose) {
  return panel("Files", h("ul.files", {}, files.map((file) =>
    h("li", { "aria-current": file.index === shot.index && "true" },
      h("button.plain.tail", { title: file.name, onclick: () => choose(file) }, h("bdi", {}, file.name)),
      h("a", { href: fileUrl(job, file), download: true },
        file.done ? `↓ ${quantity(Number(file.bytes), "B")}` : "↓ so far")))));
}

/** @param {import("./api.js").Job} job @param {Stats} stats */
export function detailsPanel(job, stats) {
  const preparing = stats.stages.fetch_s + stats.stages.load_s + stats.stages.build_s;
  const facts = [
    ["Submitted", ago(job.submitted_at)],
    ["Elapsed", job.elapsed_s && duration(job.elapsed_s)],
    ["Tiles", `${whole(job.tiles_done)} of ${whole(job.tile_count)}`],
    ["Rays", job.rays && quantity(job.rays, "")],
    ["Mean speed", job.rays && job.elapsed_s && quantity(job.rays / job.elapsed_s, "rays/s")],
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
      h("time.muted", { title: DATE.format(event.time * 1000) }, clock(event.time)),
      h("span", {}, event.message)))),
    events.length > EVENTS_MAX && h("p.muted", {}, `The last ${EVENTS_MAX}. rtctl logs prints them all.`));
}
