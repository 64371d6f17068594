// One job's page: the picture, its frames and files, and what can be done with the job.
import { act, refresh } from "./actions.js";
import { call, fileUrl, hasEnded, imagePath } from "./api.js";
import { h } from "./dom.js";
import { percent, quantity } from "./format.js";
import { frameStrip, loadReel, neighbour } from "./frames.js";
import { detailsPanel, eventsPanel, loadEvents, sharesPanel } from "./job_panels.js";
import { overlayLegend } from "./overlay.js";
import { isViewable, Viewer } from "./viewer.js";
import { bar, farmFlags, mainAction, panel, progressText, sizeText, statePill } from "./widgets.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./frames.js").Reel} Reel */

const MODES = [["picture", "Picture"], ["workers", "Workers"], ["cost", "Cost"]];
const PRIORITY_RANGE = { min: -1000000, max: 1000000 };

/** @param {Job} job */
async function remove(job) {
  const agreed = confirm(`Remove job ${job.id} and its images from the master? This cannot be undone.`);
  if (agreed && await act(`jobs/${job.id}`, `Job ${job.id} removed`, "DELETE")) {
    location.hash = "#/";
  }
}

/** @param {Job} job */
function priorityField(job) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => target.reportValidity() &&
    act(`jobs/${job.id}/priority?value=${Number(target.value)}`, `Priority is ${target.value}`);
  return h("label.priority", { title: "Higher goes first" }, "Priority",
    h("input", { type: "number", required: true, ...PRIORITY_RANGE, value: job.priority, onchange }));
}

/** @param {Reel} reel */
function heading({ job, shot }) {
  return h("div.job-heading", { "data-state": job.state },
    h("div.title", {},
      h("h1", {}, h("bdi", {}, job.name)),
      h("p", {}, statePill(job.state), h("span.progress", {}, progressText(job)),
        h("span.muted", {}, `Job ${job.id} · ${sizeText(job)}`))),
    h("div.actions", {},
      !hasEnded(job) && priorityField(job),
      mainAction(job),
      hasEnded(job)
        ? h("button.danger", { key: "remove", onclick: () => remove(job) }, "Remove")
        : h("button.danger", { onclick: () => act(`jobs/${job.id}/cancel`, `Job ${job.id} cancelled`) }, "Cancel"),
      shot.done && h("a.button.primary", { href: fileUrl(job, shot), download: shot.name }, "Download")),
    job.state !== "done" && bar(job.progress, "Progress"));
}

/** @param {Job} job @param {import("./api.js").Farm} farm */
function explanation(job, farm) {
  if (job.error) {
    return h("p.notice.error", {}, h("strong", {}, "This job failed. "), job.error);
  }
  if (!job.waiting || job.state === "paused") {
    return null;
  }
  if (farm.worker_count) {
    return h("p.notice", {}, job.waiting);
  }
  return h("p.notice", {}, "Waiting for a worker. Start one with ", h("code", {}, `rtworker ${farmFlags(farm)}`));
}

export class JobPage {
  /** @param {number} id @param {() => void} redraw */
  constructor(id, redraw) {
    this.id = id;
    this.redraw = redraw;
    this.viewer = new Viewer();
    this.mode = "picture";
    this.following = true;
    this.centredFrame = -1;
    /** @type {?{reel: Reel, tiles: import("./api.js").Tiles, stats: import("./api.js").Stats}} */
    this.data = null;
    /** @type {import("./api.js").JobEvent[]} */
    this.events = [];
  }

  get title() {
    const job = this.data && this.data.reel.job;
    return job ? `${hasEnded(job) ? job.state : percent(job.progress)} · ${job.name}` : "";
  }

  get refreshMs() {
    return this.data && hasEnded(this.data.reel.job) ? 2000 : 400;
  }

  /** @param {import("./api.js").Farm} _farm @param {URLSearchParams} query */
  async load(_farm, query) {
    const chosen = /^\d{1,9}$/.test(query.get("image") || "") ? Number(query.get("image")) : null;
    const reel = await loadReel(this.id, chosen, this.data && this.data.reel);
    const [tiles, stats, events] = await Promise.all([
      call(`${imagePath(reel.job, reel.shot)}/tiles`),
      call(`jobs/${this.id}/stats`),
      loadEvents(this.id, this.events),
    ]);
    this.data = { reel, tiles, stats };
    this.events = events;
    this.following = chosen === null;
  }

  /**
   * Replaces the address rather than adding to it, so that Back leaves the job.
   * @param {?number} index
   */
  choose(index) {
    history.replaceState(null, "", `#/jobs/${this.id}${index === null ? "" : `?image=${index}`}`);
    refresh();
  }

  /** @param {string} mode */
  setMode(mode) {
    this.mode = mode;
    this.redraw();
  }

  /** @param {string} key @returns {boolean} Whether it meant something. */
  press(key) {
    const mode = MODES[Number(key) - 1], step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && this.data && neighbour(this.data.reel, step);
    if (mode) {
      this.setMode(mode[0]);
    }
    if (next && this.data) {
      this.data.reel.shot = next; // so that a second press goes on from here
      this.choose(next.index);
    }
    return Boolean(mode || next);
  }

  /** @param {Reel} reel */
  files({ job, frames, shot }) {
    return panel("Files", h("ul.files", {}, frames.flat().filter(({ frame }) => frame === shot.frame).map((file) =>
      h("li", { key: file.name, "aria-current": file === shot && "true" },
        h("button.plain", { title: file.name, disabled: !isViewable(file), onclick: () => this.choose(file.index) },
          h("bdi", {}, file.name)),
        h("a", { href: fileUrl(job, file), download: file.done ? file.name : `partial-${file.name}` },
          file.done ? `↓ ${quantity(Number(file.bytes), "B")}` : "↓ so far")))));
  }

  /** @param {import("./api.js").Farm} farm */
  view(farm) {
    if (!this.data) {
      return [];
    }
    const { reel, tiles, stats } = this.data, { job, shot } = reel;
    const modes = MODES.map(([mode, label], index) => h("button", {
      "aria-pressed": String(mode === this.mode), "aria-keyshortcuts": index + 1, title: `Key ${index + 1}`,
      onclick: () => this.setMode(mode),
    }, label));
    return [
      heading(reel),
      explanation(job, farm),
      h("div.job-body", {},
        h("section.panel.screen", {},
          h("div.stage", {}, this.viewer.show(job, shot, tiles, this.mode)),
          h("div.toolbar", {},
            h("div.segments", { role: "group", "aria-label": "Overlay" }, modes),
            h("div.legend", {}, (this.mode !== "picture" || !shot.done) && overlayLegend(tiles, this.mode))),
          job.frame_count > 1 && frameStrip(reel, this.following, (index) => this.choose(index))),
        h("aside", {}, this.files(reel), detailsPanel(job, stats), sharesPanel(stats)),
        eventsPanel(this.events)),
    ];
  }

  /** Brings a newly shown frame to the strip's middle, and otherwise leaves the scrolling to the user. */
  afterView() {
    const cell = document.querySelector(".strip [aria-current]"), frame = this.data ? this.data.reel.shot.frame : -1;
    if (cell instanceof HTMLElement && cell.parentElement && frame !== this.centredFrame) {
      cell.parentElement.scrollLeft = cell.offsetLeft - (cell.parentElement.clientWidth - cell.clientWidth) / 2;
      this.centredFrame = frame;
    }
  }
}
