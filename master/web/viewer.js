// One image, live or finished, under its tile overlay. It never shows a picture of any other than the one asked for.
import { h, patch } from "./dom.js";
import { describeTile, drawOverlay } from "./overlay.js";
import { Picture, pictureUrl, PIXELS_MAX, subjectOf } from "./picture.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").JobImage} JobImage */
/** @typedef {import("./api.js").Tiles} Tiles */

const PREPARE_MS = 300;
const RETRY_MS = 3000;

export class Viewer {
  constructor() {
    this.element = document.createElement("div");
    this.element.className = "viewer";
    this.canvas = document.createElement("canvas");
    /** @type {?{job: Job, image: JobImage, subject: string, url: string}} */
    this.wanted = null;
    /** @type {?Picture} */
    this.shown = null;
    /**
     * One at a time, so that a slow link gets fewer pictures, not none.
     * @type {?Picture}
     */
    this.coming = null;
    this.failure = { subject: "", at: 0 };
    this.stageAspect = 0;
    this.mode = "picture";
    /** @type {?Tiles} */
    this.tiles = null;
    /** @type {?{x: number, y: number}} */
    this.pointer = null;
    this.element.onpointermove = this.element.onpointerdown = (event) => {
      const box = this.element.getBoundingClientRect();
      this.pointer = { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
      this.arrange();
    };
    this.element.onpointerleave = (event) => {
      if (event.pointerType !== "touch") {
        this.pointer = null;
      }
      this.arrange();
    };
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** Whether the image asked for has yet to show. Following the work waits for it. */
  get isWaiting() {
    return Boolean(!this.shown && this.wanted && this.failure.subject !== this.wanted.subject);
  }

  /**
   * Gives the next image's picture a moment to arrive, so that it can take the last one's place without a gap.
   * @param {Job} job @param {JobImage} image
   */
  async prepare(job, image) {
    const subject = subjectOf(job, image);
    this.abandonAllBut(subject);
    if (this.wanted && this.wanted.subject !== subject) {
      const { settled } = this.coming || this.request(job, image, pictureUrl(job, image, PIXELS_MAX));
      await Promise.race([settled, new Promise((resolve) => setTimeout(resolve, PREPARE_MS))]);
    }
  }

  /**
   * @param {Job} job @param {JobImage} image @param {?Tiles} tiles @param {string} mode
   * @param {{picture?: ?Picture, note?: import("./dom.js").Maybe}} [extra] A picture that is here already, and a note
   *   to lay over it.
   */
  show(job, image, tiles, mode, extra = {}) {
    const { picture, note } = extra, subject = subjectOf(job, image);
    if (!this.wanted || this.wanted.subject !== subject) {
      this.shown = null;
      this.abandonAllBut(subject);
    }
    this.shown = picture || this.shown;
    this.wanted = { job, image, subject, url: picture ? picture.url : pictureUrl(job, image, PIXELS_MAX) };
    this.element.style.setProperty("--aspect", String(image.width / image.height));
    if (tiles !== this.tiles || mode !== this.mode) {
      this.tiles = tiles;
      this.mode = mode;
      this.draw();
    }
    this.catchUp();
    // The stage keeps its first shape, or frames of other shapes would move the controls below it.
    this.stageAspect = this.stageAspect || image.width / image.height;
    return h("div.stage", { style: { "--stage-aspect": this.stageAspect } }, this.element, note);
  }

  /** @param {string} subject */
  abandonAllBut(subject) {
    if (this.coming && this.coming.subject !== subject) {
      this.coming.abandon();
      this.coming = null;
    }
  }

  /** @param {Job} job @param {JobImage} image @param {string} url */
  request(job, image, url) {
    this.coming = new Picture(job, image, url);
    this.coming.settled.then(() => this.catchUp());
    return this.coming;
  }

  catchUp() {
    const { wanted, coming } = this;
    if (!wanted) {
      return;
    }
    if (coming && coming.subject === wanted.subject && coming.state !== "loading") {
      this.shown = coming.state === "ready" ? coming : this.shown;
      this.failure = { subject: coming.state === "failed" ? coming.subject : "", at: Date.now() };
      this.coming = null;
    }
    const mayAsk = this.failure.subject !== wanted.subject || Date.now() - this.failure.at > RETRY_MS;
    if (!this.coming && mayAsk && (!this.shown || this.shown.url !== wanted.url)) {
      this.request(wanted.job, wanted.image, wanted.url);
    }
    this.arrange();
  }

  draw() {
    this.canvas.width = Math.round(this.element.clientWidth * devicePixelRatio);
    this.canvas.height = Math.round(this.element.clientHeight * devicePixelRatio);
    const pen = this.canvas.getContext("2d");
    if (pen && this.tiles) {
      drawOverlay(pen, this.tiles, this.mode);
    }
  }

  arrange() {
    const { tiles, pointer, shown } = this;
    const tip = tiles && pointer && pointer.x < 1 && pointer.y < 1 && this.mode !== "picture" &&
      h("div.tip", { style: { "--x": pointer.x, "--y": pointer.y } }, describeTile(tiles, pointer.x, pointer.y));
    const absence = this.isWaiting ? "Loading…" : "This picture cannot be shown. Its file is under Files.";
    patch(this.element, [shown ? shown.element : h("p.absence.late", {}, absence), this.canvas, tip]);
  }
}
