// An image of a job on its way into the browser.
import { fileUrl, jobKey, previewUrl } from "./api.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").JobImage} JobImage */

export const PIXELS_MAX = 36e6; // more would take a tab's memory just to be shrunk
const LIVE_SIDE = 960;
const LIVE_EVERY_MS = 250;

/**
 * What a picture shows, however far it has got.
 * @param {Job} job @param {JobImage} image
 */
export function subjectOf(job, image) {
  return `${jobKey(job)}/${image.name}`;
}

/**
 * The file itself where a browser reads it and it is small enough; or else the master's PNG of it.
 * @param {Job} job @param {JobImage} image @param {number} pixelsMax
 */
export function pictureUrl(job, image, pixelsMax) {
  const factor = Math.ceil(Math.sqrt(image.width * image.height / pixelsMax));
  if (image.done && factor === 1 && /\.(png|bmp)$/i.test(image.name)) {
    return `${fileUrl(job, image)}?v=${image.sha256}`;
  }
  const side = image.done ? Math.ceil(Math.max(image.width, image.height) / factor) : LIVE_SIDE;
  return previewUrl(job, image, side, LIVE_EVERY_MS);
}

export class Picture {
  /** @param {Job} job @param {JobImage} image @param {string} url */
  constructor(job, image, url) {
    this.subject = subjectOf(job, image);
    this.url = url;
    /** @type {"loading" | "ready" | "failed"} */
    this.state = "loading";
    this.element = Object.assign(new Image(), { alt: image.done ? image.name : `${image.name}, so far`, src: url });
    // Decoding ahead spares a stutter. A browser that is short of memory refuses it, and decodes as it draws.
    const decode = () => this.element.decode().catch(() => {});
    this.settled = new Promise((resolve, reject) => Object.assign(this.element, { onload: resolve, onerror: reject }))
      .then(decode).then(() => this.settle("ready"), () => this.settle("failed"));
  }

  /** @param {"ready" | "failed"} state */
  settle(state) {
    this.state = state;
  }

  /** Frees its connection. It may then never settle. */
  abandon() {
    if (this.state === "loading") {
      this.element.removeAttribute("src");
    }
  }
}
