// A job's frames: which part of a long animation is loaded, and which image is shown.
import { call } from "./api.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").JobImage & {index: number}} Shot An image, and its place among all of the job's. */
/** @typedef {{job: Job, frames: Shot[][], shot: Shot}} Reel */
/** @typedef {{index?: number, frame?: number}} Choice An image or a frame, by its place; neither follows the work. */

const REACH = 36; // images on either side of the one shown
const FRAME_IMAGES_MAX = 12;
const PAGE_LIMIT = 1000;

/** @param {Shot} shot */
function kindOf({ channel, name }) {
  return channel + name.slice(name.lastIndexOf("."));
}

/**
 * The one of a frame's images that is of the same kind as another, or else its colour.
 * @param {Shot[]} files @param {?Shot} like
 */
export function counterpart(files, like) {
  const alike = files.filter((file) => like && kindOf(file) === kindOf(like));
  const lettersOf = (/** @type {Shot} */ { name }) => name.replace(/\d+/g, "");
  return alike.find((file) => like && lettersOf(file) === lettersOf(like)) || alike[0] ||
    files.find(({ channel }) => channel === "color") || files[0];
}

/** @param {import("./api.js").JobImage[]} images @param {number} offset Of the first. */
function groupByFrame(images, offset) {
  /** @type {Map<number, Shot[]>} */
  const byFrame = new Map();
  images.forEach((image, index) => {
    byFrame.set(image.frame, [...byFrame.get(image.frame) || [], { ...image, index: offset + index }]);
  });
  return [...byFrame.values()];
}

/** @param {number} id @returns {Promise<Shot[][]>} */
export async function loadAllFrames(id) {
  /** @type {import("./api.js").JobImage[]} */
  const images = [];
  for (let count = 1; images.length < count;) {
    /** @type {Job} */
    const job = await call(`jobs/${id}?offset=${images.length}&limit=${PAGE_LIMIT}`);
    images.push(...job.images);
    count = job.image_count;
  }
  return groupByFrame(images, 0);
}

/** @param {number} id @param {number} centre @returns {Promise<{job: Job, frames: Shot[][]}>} */
async function loadAround(id, centre) {
  const offset = Math.max(centre - REACH - FRAME_IMAGES_MAX, 0), limit = 2 * (REACH + FRAME_IMAGES_MAX);
  /** @type {Job} */
  const job = await call(`jobs/${id}?offset=${offset}&limit=${limit}`);
  if (centre >= job.image_count && centre > 0) {
    return loadAround(id, job.image_count - 1);
  }
  // A frame at either end may have images outside the page.
  const end = offset + limit < job.image_count ? -1 : undefined;
  return { job, frames: groupByFrame(job.images, offset).slice(offset ? 1 : 0, end) };
}

/**
 * The first guess is right where all frames have as many images. Otherwise it bisects.
 * @param {Job} job @param {number} frame
 */
async function loadAroundFrame(job, frame) {
  let low = 0, high = job.image_count, centre = Math.floor(frame * job.image_count / job.frame_count);
  for (;; centre = Math.floor((low + high) / 2)) {
    const loaded = await loadAround(job.id, centre);
    if (high - low < 2 || loaded.frames.some(([first]) => first.frame === frame)) {
      return loaded;
    }
    [low, high] = frame < loaded.frames[0][0].frame ? [low, centre] : [centre, high];
  }
}

/**
 * Where the work is: a frame in progress, the same one as before if possible, or else the latest that is finished.
 * @param {Job} job @param {Shot[][]} frames @param {?Shot} before
 */
function frameToFollow(job, frames, before) {
  const kept = frames.find(([first]) => before && first.frame === before.frame);
  if (job.state === "done") {
    return kept || frames[0];
  }
  const started = frames.filter(([first]) => !first.done && first.progress > 0);
  return started.find((files) => files === kept) || started[0] || frames.filter(([first]) => first.done).pop() ||
    frames[0];
}

/** @param {number} id @param {Choice} choice @param {?Reel} known The same job's last. @returns {Promise<Reel>} */
export async function loadReel(id, { index, frame }, known) {
  const followed = !known ? 0 : known.job.state === "done" ? known.shot.index : known.job.images_done;
  const { job, frames } = known && frame !== undefined
    ? await loadAroundFrame(known.job, frame) : await loadAround(id, index === undefined ? followed : index);
  const before = known && known.shot;
  const files = frames.find(([first]) => first.frame === frame) || frameToFollow(job, frames, before);
  return { job, frames, shot: frames.flat().find((shot) => shot.index === index) || counterpart(files, before) };
}
