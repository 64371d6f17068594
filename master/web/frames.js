// A job's frames: which part of a long animation is loaded, which image is shown, and the strip to choose from.
import { call } from "./api.js";
import { h } from "./dom.js";
import { whole } from "./format.js";
import { thumbnail } from "./widgets.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").JobImage & {index: number}} Shot An image, and its place among all of the job's. */
/** @typedef {{job: Job, frames: Shot[][], shot: Shot}} Reel */

const REACH = 36; // images on either side of the one shown
const FRAME_IMAGES_MAX = 12;

/**
 * Where the work is: a frame in progress, the same one as before if possible, or else the latest that is finished.
 * @param {Job} job @param {Shot[]} firsts Each frame's first image. @param {?Reel} before
 */
function shotToFollow(job, firsts, before) {
  const kept = before && before.job.id === job.id && firsts.find((shot) => shot.frame === before.shot.frame);
  if (job.state === "done") {
    return kept || firsts[0];
  }
  const started = firsts.filter((shot) => !shot.done && shot.progress > 0);
  return started.find((shot) => shot === kept) || started[0] || firsts.filter((shot) => shot.done).pop() || firsts[0];
}

/** @param {number} id @param {number} centre */
async function loadAround(id, centre) {
  const offset = Math.max(centre - REACH - FRAME_IMAGES_MAX, 0), limit = 2 * (REACH + FRAME_IMAGES_MAX);
  /** @type {Job} */
  const job = await call(`jobs/${id}?offset=${offset}&limit=${limit}`);
  /** @type {Map<number, Shot[]>} */
  const byFrame = new Map();
  job.images.forEach((image, index) => {
    byFrame.set(image.frame, [...byFrame.get(image.frame) || [], { ...image, index: offset + index }]);
  });
  // A frame at either end may have images outside the page.
  const frames = [...byFrame.values()].slice(offset ? 1 : 0, offset + limit < job.image_count ? -1 : undefined);
  return { job, frames };
}

/** @param {number} id @param {?number} chosen An image's index; null follows the work. @param {?Reel} before
 * @returns {Promise<Reel>} */
export async function loadReel(id, chosen, before) {
  const known = before && before.job.id === id ? before : null;
  const followed = !known ? 0 : known.job.state === "done" ? known.shot.index : known.job.images_done;
  let { job, frames } = await loadAround(id, chosen === null ? followed : chosen);
  if (!frames.length) {
    ({ job, frames } = await loadAround(id, job.image_count - 1));
  }
  const shot = frames.flat().find(({ index }) => index === chosen);
  return { job, frames, shot: shot || shotToFollow(job, frames.map(([first]) => first), before) };
}

/**
 * The first image of the frame so many steps from the one shown.
 * @param {Reel} reel @param {number} step
 */
export function neighbour({ frames, shot }, step) {
  const frame = frames.find(([first]) => first.frame === shot.frame + step);
  return frame && frame[0];
}

/** @param {Reel} reel @param {boolean} following @param {(index: ?number) => void} choose */
export function frameStrip({ job, frames, shot }, following, choose) {
  const slider = h("input", {
    type: "range", min: 0, max: job.image_count - 1, value: shot.index, "aria-label": "Frame",
    "aria-valuetext": `Frame ${shot.frame + 1}`,
    oninput: (/** @type {{target: HTMLInputElement}} */ event) => choose(Number(event.target.value)),
  });
  const cells = frames.map(([first]) => h("button.frame", {
    key: first.frame,
    title: first.name,
    tabindex: -1, // the slider and the arrow keys reach them without 70 stops
    "aria-current": first.frame === shot.frame && "true",
    "data-state": first.done ? "done" : "running",
    style: { "--progress": first.progress },
    onclick: () => choose(first.index),
  }, thumbnail(job, first), h("span", {}, whole(first.frame + 1))));
  const toggle = () => choose(following ? shot.index : null);
  return h("section.frames", { "aria-label": "Frames" },
    h("div.scrubber", {},
      h("span", {}, `Frame ${whole(shot.frame + 1)} of ${whole(job.frame_count)}`),
      slider,
      job.state !== "done" && h("button", { "aria-pressed": String(following), onclick: toggle }, "Follow")),
    h("div.strip", {}, cells));
}
