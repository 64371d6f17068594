// One job's page: which of its images is on show, and all that stands round it.
import { refresh } from "./actions.js";
import { call, hasEnded, imagePath, jobKey } from "./api.js";
import { h } from "./dom.js";
import { percent } from "./format.js";
import { canPlay, frameStrip } from "./frame_strip.js";
import { loadReel } from "./frames.js";
import { jobHeading } from "./job_heading.js";
import { detailsPanel, eventsPanel, filesPanel, loadEvents, sharesPanel, warningsNotice } from "./job_panels.js";
import { overlayLegend } from "./overlay.js";
import { address, replaceAddress } from "./places.js";
import { Player } from "./player.js";
import { Viewer } from "./viewer.js";
import { waitingNotice } from "./widgets.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").Farm} Farm */
/** @typedef {import("./frames.js").Reel} Reel */

const MODES = [["picture", "Picture"], ["workers", "Workers"], ["cost", "Cost"]];

/** The index of the image that the address names. */
function addressedImage() {
  const text = address().query.get("image") || "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

export class JobPage {
  /** @param {number} id @param {() => void} redraw */
  constructor(id, redraw) {
    this.id = id;
    this.redraw = redraw;
    this.viewer = new Viewer();
    /** @type {?Player} */
    this.player = null;
    this.mode = "picture";
    /**
     * A frame that has been chosen, until it is loaded and the address can name its image.
     * @type {number | undefined}
     */
    this.sought = undefined;
    this.centredFrame = -1;
    /** @type {?{reel: Reel, tiles: import("./api.js").Tiles, stats: import("./api.js").Stats,
     *   events: import("./api.js").JobEvent[], runId: string}} */
    this.data = null;
  }

  get title() {
    const job = this.data && this.data.reel.job;
    return job ? `${hasEnded(job) ? job.state : percent(job.progress)} · ${job.name}` : "";
  }

  get refreshMs() {
    return this.isPlaying || (this.data && hasEnded(this.data.reel.job)) ? 2000 : 400;
  }

  get isPlaying() {
    return Boolean(this.player && this.player.playing);
  }

  /** @param {Farm} farm */
  async load(farm) {
    const { sought, player, data } = this, known = data && data.reel, index = addressedImage();
    const frame = sought ?? (known && index === undefined && this.viewer.isWaiting ? known.shot.frame : undefined);
    const reel = await loadReel(this.id, frame === undefined ? { index } : { frame }, known);
    const isSameJob = known && jobKey(known.job) === jobKey(reel.job);
    // A master that has crashed may have lost the end of the log.
    const knownEvents = data && isSameJob && data.runId === farm.run_id ? data.events : [];
    const [tiles, stats, events] = await Promise.all([
      call(`${imagePath(reel.job, reel.shot)}/tiles`),
      call(`jobs/${this.id}/stats`),
      loadEvents(this.id, knownEvents),
      this.isPlaying || this.viewer.prepare(reel.job, reel.shot),
    ]);
    this.data = { reel, tiles, stats, events, runId: farm.run_id };
    if (!isSameJob) {
      this.leave();
    } else if (this.player && this.player.playing) {
      this.player.update(reel.job);
    } else if (sought === this.sought && player === this.player) {
      this.player = null;
      if (sought !== undefined) {
        this.choose(reel.shot.index);
      }
    }
  }

  leave() {
    this.stopPlaying();
    this.player = null;
    this.sought = undefined;
    this.centredFrame = -1;
  }

  stopPlaying() {
    if (this.player) {
      this.player.stop();
    }
  }

  /** @param {?number} index Of an image; null follows the work. */
  choose(index) {
    this.stopPlaying();
    this.sought = undefined;
    replaceAddress(`#/jobs/${this.id}${index === null ? "" : `?image=${index}`}`);
  }

  /** @param {?number} index */
  show(index) {
    this.choose(index);
    refresh();
  }

  /** @param {number} frame */
  seek(frame) {
    this.stopPlaying();
    this.sought = frame;
    this.redraw();
    refresh();
  }

  /** @param {Reel} reel */
  onShow({ frames, shot }) {
    const files = frames.find(([first]) => first.frame === shot.frame) || [];
    return this.player && this.player.current || { files, shot, picture: null };
  }

  /** @param {Reel} reel */
  togglePlay(reel) {
    const { shot } = this.onShow(reel);
    if (this.isPlaying) {
      this.seek(shot.frame);
    } else if (canPlay(reel.job)) {
      this.sought = undefined;
      this.player = new Player(reel.job, shot, this.redraw);
      this.redraw();
    }
  }

  /** @param {string} mode */
  setMode(mode) {
    this.mode = mode;
    this.redraw();
  }

  /** @param {KeyboardEvent} event @returns {boolean} Whether it meant something. */
  press({ key, target, repeat }) {
    const mode = MODES[Number(key) - 1], step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const reel = this.data && this.data.reel.job.frame_count > 1 ? this.data.reel : null;
    const pressesControl = target instanceof Element && target.matches("button:not(.frame), summary");
    if (mode) {
      this.setMode(mode[0]);
    } else if (reel && step) {
      const frame = (this.sought ?? this.onShow(reel).shot.frame) + step;
      this.seek(Math.min(Math.max(frame, 0), reel.job.frame_count - 1));
    } else if (!reel || key !== " " || pressesControl) {
      return false;
    } else if (!repeat) {
      this.togglePlay(reel);
    }
    return true;
  }

  /** @param {Reel} reel @param {import("./frames.js").Shot} shot */
  strip(reel, shot) {
    const following = addressedImage() === undefined && this.sought === undefined && !this.isPlaying;
    return frameStrip(reel.job, reel.frames, shot, {
      position: this.sought ?? shot.frame,
      playing: this.isPlaying,
      following,
      seek: (frame) => this.seek(frame),
      togglePlay: () => this.togglePlay(reel),
      toggleFollow: () => this.show(following ? shot.index : null),
    });
  }

  /** @param {Farm} farm */
  view(farm) {
    if (!this.data) {
      return [];
    }
    const { reel, stats, events } = this.data, { job } = reel, { files, shot, picture } = this.onShow(reel);
    const tiles = picture ? null : this.data.tiles;
    const buffering = this.player && this.player.playing && this.player.buffering;
    const note = buffering ? h("p.notice.late", {}, "Loading frames…") : waitingNotice(job, farm);
    const modes = MODES.map(([mode, label], index) => h("button", {
      "aria-pressed": String(mode === this.mode), "aria-keyshortcuts": index + 1, title: `Key ${index + 1}`,
      onclick: () => this.setMode(mode),
    }, label));
    return [
      jobHeading(job, shot),
      job.error && h("p.notice.error", {}, h("strong", {}, "This job failed. "), job.error),
      warningsNotice(job),
      h("div.job-body", {},
        h("section.panel.screen", {},
          this.viewer.show(job, shot, tiles, this.mode, { picture, note }),
          job.frame_count > 1 && this.strip(reel, shot),
          h("div.toolbar", {},
            h("div.segments", { role: "group", "aria-label": "Overlay" }, modes),
            h("div.legend", {}, tiles && (this.mode !== "picture" || !shot.done) && overlayLegend(tiles, this.mode)))),
        h("aside", {},
          filesPanel(job, files, shot, (file) => this.show(file.index)), detailsPanel(job, stats), sharesPanel(stats)),
        eventsPanel(events)),
    ];
  }

  /** Brings a newly shown frame to the strip's middle, and otherwise leaves the scrolling to the user. */
  afterView() {
    const cell = document.querySelector(".strip [aria-current]"), frame = this.data ? this.data.reel.shot.frame : -1;
    if (cell instanceof HTMLElement && cell.parentElement && frame !== this.centredFrame && !this.player) {
      cell.parentElement.scrollLeft = cell.offsetLeft - (cell.parentElement.clientWidth - cell.clientWidth) / 2;
      this.centredFrame = frame;
    }
  }
}
