// Plays a job's finished frames in a loop. The clock sets the pace: a slow screen skips frames, and a slow link waits.
import { toast } from "./actions.js";
import { counterpart, loadAllFrames } from "./frames.js";
import { Picture, pictureUrl } from "./picture.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./frames.js").Shot} Shot */
/** @typedef {{files: Shot[], shot: Shot, picture: ?Picture}} Cel A frame, and the image of it that plays. */

const DEFAULT_FPS = 24;
const FRAME_PIXELS_MAX = 1920 * 1200;
const KEPT_PIXELS_MAX = 256e6; // a clip within this is fetched once
const KEPT_FRAMES_MAX = 1000;
const LEAD_FRAMES = 12;
const LOADS_MAX = 3; // of a browser's six connections
const SKIP_MS_MAX = 500; // after a longer halt, such as a hidden tab's, it goes on from where it was

/** @param {Job} job */
export function framesPerSecond(job) {
  return job.fps || DEFAULT_FPS;
}

export class Player {
  /** @param {Job} job @param {Shot} first The frame to start at, and the kind of image. @param {() => void} redraw */
  constructor(job, first, redraw) {
    this.job = job;
    this.first = first;
    this.redraw = redraw;
    this.playing = true;
    this.buffering = true;
    /** @type {Cel[]} */
    this.clip = [];
    this.listing = false;
    this.listedCount = 0;
    this.next = 0;
    this.dueAt = 0;
    /**
     * The frame on show, which stays after a stop.
     * @type {?Cel}
     */
    this.current = null;
    this.list();
    requestAnimationFrame((now) => this.tick(now));
  }

  stop() {
    this.playing = false;
    this.clip.forEach(({ picture }) => picture && picture.abandon());
    this.clip = [];
  }

  /** @param {string} message */
  fail(message) {
    if (this.playing) {
      toast(message, true);
      this.stop();
      this.redraw();
    }
  }

  /**
   * Takes in the frames that have been finished since, once a loop.
   * @param {Job} job
   */
  update(job) {
    this.job = job;
  }

  async list() {
    if (this.listing || this.listedCount === this.job.images_done) {
      return;
    }
    this.listing = true;
    this.listedCount = this.job.images_done;
    const frames = await loadAllFrames(this.job.id).catch(() => null);
    this.listing = false;
    if (!frames || !this.playing) {
      this.fail("The list of frames could not be loaded.");
      return;
    }
    const from = (this.clip.length ? this.clip[this.next].shot : this.first).frame;
    const known = new Map(this.clip.map((cel) => [cel.shot.frame, cel]));
    this.clip = frames.filter(([{ done }]) => done).map((files) =>
      known.get(files[0].frame) || { files, shot: counterpart(files, this.first), picture: null });
    this.next = Math.max(this.clip.findIndex(({ shot }) => shot.frame >= from), 0);
  }

  get keptCount() {
    const pixels = Math.min(this.first.width * this.first.height, FRAME_PIXELS_MAX);
    return Math.min(Math.floor(KEPT_PIXELS_MAX / pixels), KEPT_FRAMES_MAX, this.clip.length);
  }

  /** @param {number} count */
  upcoming(count) {
    return Array.from({ length: count }, (_, step) => this.clip[(this.next + step) % this.clip.length]);
  }

  prefetch() {
    const cels = this.upcoming(this.keptCount);
    const loadingCount = cels.filter(({ picture }) => picture && picture.state === "loading").length;
    for (const cel of cels.filter(({ picture }) => !picture).slice(0, Math.max(LOADS_MAX - loadingCount, 0))) {
      cel.picture = new Picture(this.job, cel.shot, pictureUrl(this.job, cel.shot, FRAME_PIXELS_MAX));
      cel.picture.settled.then(() => this.prefetch());
    }
  }

  /** @param {number} count */
  hasReady(count) {
    return this.upcoming(count).every(({ picture }) => picture && picture.state !== "loading");
  }

  advance() {
    const cel = this.clip[this.next];
    if (cel.picture && cel.picture.state === "failed") {
      this.fail(`Frame ${cel.shot.frame_number} could not be loaded.`);
      return;
    }
    this.current = { ...cel };
    cel.picture = this.keptCount < this.clip.length ? null : cel.picture;
    this.next = (this.next + 1) % this.clip.length;
    this.dueAt += 1000 / framesPerSecond(this.job);
    if (this.next === 0) {
      this.list();
    }
  }

  /** @param {number} now */
  tick(now) {
    const { current, buffering } = this;
    if (this.clip.length) {
      this.prefetch();
      this.buffering = buffering && !this.hasReady(Math.min(LEAD_FRAMES, this.keptCount));
      this.dueAt = buffering || now - this.dueAt > SKIP_MS_MAX ? now : this.dueAt;
    }
    // A millisecond early, or a rate that divides the screen's would jitter on the rounding.
    while (this.playing && !this.buffering && now + 1 >= this.dueAt) {
      this.buffering = !this.hasReady(1);
      if (!this.buffering) {
        this.advance();
      }
    }
    if (current !== this.current || buffering !== this.buffering) {
      this.redraw();
    }
    if (this.playing) {
      requestAnimationFrame((later) => this.tick(later));
    }
  }
}
