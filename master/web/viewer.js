// One image, live or finished, under its tile overlay.
import { fileUrl, previewUrl } from "./api.js";
import { h, patch } from "./dom.js";
import { describeTile, drawOverlay } from "./overlay.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").JobImage} JobImage */
/** @typedef {import("./api.js").Tiles} Tiles */

const PREVIEW_SIDE = 960;
const PREVIEW_EVERY_MS = 250;
const FILE_PIXELS_MAX = 36e6; // a larger file would take a tab's memory just to be shrunk

/** @param {JobImage} image */
export function isViewable(image) {
  return image.done && /\.(png|bmp)$/i.test(image.name) && image.width * image.height <= FILE_PIXELS_MAX;
}

export class Viewer {
  constructor() {
    this.element = document.createElement("div");
    this.element.className = "viewer";
    this.picture = new Image();
    this.canvas = document.createElement("canvas");
    this.wantedUrl = "";
    this.label = "";
    this.loading = false;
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

  /** @param {Job} job @param {JobImage} image @param {?Tiles} tiles @param {string} mode */
  show(job, image, tiles, mode) {
    this.element.style.setProperty("--aspect", String(image.width / image.height));
    this.wantedUrl = isViewable(image) ? fileUrl(job, image) : previewUrl(job, image, PREVIEW_SIDE, PREVIEW_EVERY_MS);
    this.label = image.done ? image.name : `${image.name}, so far`;
    if (tiles !== this.tiles || mode !== this.mode) {
      this.tiles = tiles;
      this.mode = mode;
      this.draw();
    }
    this.arrange();
    this.loadPicture();
    return this.element;
  }

  /** One at a time, and swapped in once decoded: no flicker, and a slow link gets fewer pictures, not none. */
  async loadPicture() {
    const url = this.wantedUrl;
    if (this.loading || this.picture.getAttribute("src") === url) {
      return;
    }
    this.loading = true;
    const picture = Object.assign(new Image(), { src: url, alt: this.label });
    const loaded = await picture.decode().then(() => true, () => false);
    this.loading = false;
    if (!loaded) {
      return;
    }
    this.picture = picture;
    this.arrange();
    this.loadPicture();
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
    const { tiles, pointer } = this;
    const tip = tiles && pointer && pointer.x < 1 && pointer.y < 1 && this.mode !== "picture" &&
      h("div.tip", { style: { "--x": pointer.x, "--y": pointer.y } }, describeTile(tiles, pointer.x, pointer.y));
    patch(this.element, [this.picture.src && this.picture, this.canvas, tip]);
  }
}
