// The workers' page.
import { act, actionButton, isAimedAt } from "./actions.js";
import { call } from "./api.js";
import { workerColor } from "./colors.js";
import { h } from "./dom.js";
import { ago, plural, quantity, whole } from "./format.js";
import { address, replaceAddress } from "./places.js";
import { bar, emptyState, farmFlags, pageOffset, pager, statePill, workerName } from "./widgets.js";

/** @typedef {import("./api.js").Farm} Farm */
/** @typedef {import("./api.js").FarmWorker} FarmWorker */

const PAGE_SIZE = 50;
const COLUMNS = ["Worker", "State", "Work", "Speed", "CPU", "Tiles", "Scenes", "Joined"];
const byName = new Intl.Collator("en", { numeric: true });

/**
 * As any page last loaded them, so that this one has something to show without the master.
 * @type {?FarmWorker[]}
 */
let lastLoaded = null;

/** @returns {Promise<FarmWorker[]>} */
export async function loadWorkers() {
  /** @type {FarmWorker[]} */
  const workers = await call("workers");
  lastLoaded = workers.sort((a, b) => byName.compare(a.name, b.name) || a.id - b.id);
  return lastLoaded;
}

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
  return actionButton("button", { disabled: state === "gone", "aria-label": `${label} ${name}` }, label,
    () => act(`workers/${encodeURIComponent(name)}/${verb}`, `${name} ${outcome}`));
}

/** @param {string} filter @param {number} offset */
function linkTo(filter, offset) {
  return `#/workers?${new URLSearchParams({ filter, offset: String(offset) })}`;
}

/**
 * The same rows, brought up to date.
 * @param {FarmWorker[]} rows @param {FarmWorker[]} workers
 */
function updateRows(rows, workers) {
  return rows.map((old) => {
    const namesakes = workers.filter(({ name }) => name === old.name);
    return namesakes.find(({ id }) => id === old.id) || namesakes[0] || { ...old, state: "gone", job: null };
  });
}

/** @param {FarmWorker} worker @param {number} topSpeed */
function row(worker, topSpeed) {
  const cells = [
    [workerName(worker.name), h("span.muted.address", {}, worker.address)],
    [statePill(worker.state)],
    [worker.job === null ? "–" : h("a", { href: `#/jobs/${worker.job}` }, currentWork(worker),
      worker.frame_number !== 1 && `, frame ${worker.frame_number}`)],
    [quantity(worker.rays_per_s, "rays/s"), bar(worker.rays_per_s / topSpeed, "Speed", workerColor(worker.name))],
    [`${worker.isa} × ${worker.threads}`],
    [whole(worker.tiles_done)],
    [quantity(worker.scene_bytes_received, "B")],
    [ago(worker.connected_at)],
  ];
  // By name, which is what Drain acts on: ids start again with the master.
  return h("tr", { key: worker.name },
    cells.map((cell, index) => h("td", { "data-label": COLUMNS[index] }, cell)), h("td", {}, drainButton(worker)));
}

export class WorkersPage {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    this.title = "Workers";
    this.refreshMs = 1000;
    /** @type {FarmWorker[]} */
    this.rows = [];
    this.rowsLink = "";
  }

  get data() {
    return lastLoaded;
  }

  async load() {
    await loadWorkers();
  }

  /** @param {Farm} farm */
  view(farm) {
    const workers = this.data || [], { query } = address(), filter = query.get("filter") || "";
    const topSpeed = Math.max(1, ...workers.map((worker) => worker.rays_per_s));
    const matching = workers.filter((worker) =>
      `${worker.name} ${worker.state} ${worker.isa} ${worker.address}`.toLowerCase()
        .includes(filter.trim().toLowerCase()));
    const offset = pageOffset(query, PAGE_SIZE, matching.length);
    const isHeld = this.rowsLink === linkTo(filter, offset) && isAimedAt(".workers button");
    this.rows = isHeld ? updateRows(this.rows, workers) : matching.slice(offset, offset + PAGE_SIZE);
    this.rowsLink = linkTo(filter, offset);
    const oninput = (/** @type {{target: HTMLInputElement}} */ event) => {
      replaceAddress(linkTo(event.target.value, 0));
      this.redraw();
    };
    const table = h("table.workers", {},
      h("thead", {}, h("tr", {}, COLUMNS.map((name) => h("th", {}, name)), h("td"))),
      h("tbody", {}, this.rows.map((worker) => row(worker, topSpeed))));
    const noMatch = emptyState("No worker matches", "The filter reads names, states, instruction sets and addresses.");
    return [h("section.panel.jobs", {},
      h("div.toolbar", {},
        h("h1", {}, "Workers"),
        h("span.muted.wide.line", {},
          `${plural(farm.thread_count, "thread")} · ${quantity(farm.rays_per_s, "rays/s")}`),
        h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter workers", value: filter, oninput })),
      this.rows.length ? table : workers.length ? noMatch : noWorkers(farm),
      pager(offset, PAGE_SIZE, matching.length, (to) => linkTo(filter, to)))];
  }
}
