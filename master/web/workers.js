// The workers' page.
import { act } from "./actions.js";
import { call } from "./api.js";
import { workerColor } from "./colors.js";
import { h } from "./dom.js";
import { ago, plural, quantity, whole } from "./format.js";
import { bar, emptyState, farmFlags, pageOffset, pager, statePill, workerName } from "./widgets.js";

/** @typedef {import("./api.js").Farm} Farm */
/** @typedef {import("./api.js").FarmWorker} FarmWorker */

const PAGE_SIZE = 50;
const COLUMNS = ["Worker", "State", "Work", "Speed", "CPU", "Tiles", "Scenes", "Joined"];
const byName = new Intl.Collator("en", { numeric: true });

/** @param {Farm} farm */
export function noWorkers(farm) {
  return emptyState("No workers", "Start one on any machine that reaches the master.", `rtworker ${farmFlags(farm)}`);
}

/** @param {FarmWorker} worker */
export function currentWork(worker) {
  return worker.job === null ? "" : `${worker.phase === "idle" ? "starting" : worker.phase} job ${worker.job}`;
}

/** @param {FarmWorker} worker */
function drainButton({ name, state }) {
  const [verb, label, outcome] = state.startsWith("drain")
    ? ["undrain", "Undrain", "takes work again"] : ["drain", "Drain", "gets no more work"];
  const onclick = () => act(`workers/${encodeURIComponent(name)}/${verb}`, `${name} ${outcome}`);
  return h("button", { onclick, "aria-label": `${label} ${name}` }, label);
}

/** @param {FarmWorker} worker @param {number} topSpeed */
function row(worker, topSpeed) {
  const cells = [
    [workerName(worker.name), h("span.muted.address", {}, worker.address)],
    [statePill(worker.state)],
    [worker.job === null ? "–" : h("a", { href: `#/jobs/${worker.job}` }, currentWork(worker),
      Boolean(worker.frame) && `, frame ${Number(worker.frame) + 1}`)],
    [quantity(worker.rays_per_s, "rays/s"), bar(worker.rays_per_s / topSpeed, "Speed", workerColor(worker.name))],
    [`${worker.isa} × ${worker.threads}`],
    [whole(worker.tiles_done)],
    [quantity(worker.scene_bytes_received, "B")],
    [ago(worker.connected_at)],
  ];
  return h("tr", { key: worker.id },
    cells.map((cell, index) => h("td", { "data-label": COLUMNS[index] }, cell)), h("td", {}, drainButton(worker)));
}

export class WorkersPage {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    this.title = "Workers";
    this.refreshMs = 1000;
    this.filter = "";
    /** @type {?{workers: FarmWorker[], query: URLSearchParams}} */
    this.data = null;
  }

  /** @param {Farm} _farm @param {URLSearchParams} query */
  async load(_farm, query) {
    /** @type {FarmWorker[]} */
    const workers = await call("workers");
    this.data = { workers: workers.sort((a, b) => byName.compare(a.name, b.name) || a.id - b.id), query };
  }

  /** @param {Farm} farm */
  view(farm) {
    if (!this.data) {
      return [];
    }
    const { workers, query } = this.data, topSpeed = Math.max(1, ...workers.map((worker) => worker.rays_per_s));
    const matching = workers.filter(({ name, state, isa, address }) =>
      `${name} ${state} ${isa} ${address}`.toLowerCase().includes(this.filter.trim().toLowerCase()));
    const offset = pageOffset(query, PAGE_SIZE, matching.length);
    const oninput = (/** @type {{target: HTMLInputElement}} */ event) => {
      this.filter = event.target.value;
      this.redraw();
    };
    const table = h("table.workers", {},
      h("thead", {}, h("tr", {}, COLUMNS.map((name) => h("th", {}, name)), h("td"))),
      h("tbody", {}, matching.slice(offset, offset + PAGE_SIZE).map((worker) => row(worker, topSpeed))));
    const noMatch = emptyState("No worker matches", "The filter reads names, states, instruction sets and addresses.");
    return [h("section.panel.jobs", {},
      h("div.toolbar", {},
        h("h1", {}, "Workers"),
        h("span.muted.wide", {}, `${plural(farm.thread_count, "thread")} · ${quantity(farm.rays_per_s, "rays/s")}`),
        h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter workers", oninput })),
      matching.length ? table : workers.length ? noMatch : noWorkers(farm),
      pager(offset, PAGE_SIZE, matching.length, (to) => `#/workers?offset=${to}`))];
  }
}
