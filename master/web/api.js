// The status API. Paths are relative, so that a proxy may serve the dashboard under a prefix.

/**
 * @typedef {{name: string, frame: number, frame_number: number, channel: string, width: number, height: number,
 *   done: boolean, progress: number, bytes: ?number, sha256: ?string}} JobImage
 * @typedef {{id: number, name: string, state: string, progress: number, eta_s: ?number, error: ?string,
 *   waiting: ?string, priority: number, submitted_at: number, elapsed_s: number, frame_count: number,
 *   frames_done: number, first_frame_number: number, last_frame_number: number, fps?: ?number, image_count: number,
 *   images_done: number, tile_count: number, tiles_done: number, rays: number, worker_count: number,
 *   warning_count: number, warnings: string[], images: JobImage[]}} Job
 * @typedef {{id: number, name: string, address: string, state: string, phase: string, threads: number, isa: string,
 *   job: ?number, frame: ?number, frame_number: ?number, tiles_done: number, rays_per_s: number,
 *   scene_bytes_received: number, connected_at: number, can_denoise: boolean}} FarmWorker
 * @typedef {{version: string, state_id: string, run_id: string, address: string, keyed: boolean,
 *   store_error: ?string, worker_count: number, thread_count: number, rays_per_s: number,
 *   jobs: Record<string, number>}} Farm
 * @typedef {{width: number, height: number, tile_side: number, columns: number, rows: number, workers: string[],
 *   state: number[], worker: number[], cost_us: number[]}} Tiles
 * @typedef {{time: number, level: string, worker: ?string, message: string}} JobEvent
 * @typedef {{thread_s: number, stages: Record<string, number>,
 *   workers: {name: string, tiles: number, rays: number, thread_s: number}[]}} Stats
 * @typedef {{time: number, rays_per_s: number, tiles_per_s: number, busy_worker_count: number}} Sample
 */

const TIMEOUT_MS = 6000;

/** The master answered, with a refusal. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message @param {?object} [details] The answer's other fields. */
  constructor(status, message, details) {
    super(message);
    this.status = status;
    this.details = details || {};
  }
}

/**
 * @param {string} path @param {string} [method] @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */
export async function call(path, method = "GET", headers = {}) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(`api/v1/${path}`, { method, headers, signal: controller.signal });
    const body = await response.json();
    if (!response.ok) {
      throw new Refusal(response.status, body.error);
    }
    return body;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Tells a job from another of the same id, which a new or restored state folder gives out.
 * @param {Job} job
 */
export function jobKey(job) {
  return `${job.id}-${job.submitted_at}`;
}

/** @param {Job} job */
export function archiveUrl(job) {
  return `api/v1/jobs/${job.id}/archive`;
}

/** @param {Job} job @param {JobImage} image */
export function imagePath(job, image) {
  return `jobs/${job.id}/images/${encodeURIComponent(image.name)}`;
}

/** @param {Job} job @param {JobImage} image */
export function fileUrl(job, image) {
  return `api/v1/${imagePath(job, image)}${image.done ? "" : "?partial=1"}`;
}

/**
 * The next frame counts even at no progress, which is how its coarse pass reads.
 * @param {Job} job @param {JobImage} image
 */
export function isUnderWay(job, image) {
  return job.state === "running" && (image.progress > 0 || image.frame <= job.frames_done);
}

/**
 * The address changes whenever the picture may have, which is what makes the browser ask again.
 * @param {Job} job @param {JobImage} image @param {number} size @param {number} everyMs
 */
export function previewUrl(job, image, size, everyMs) {
  const moving = isUnderWay(job, image);
  const version = image.done ? image.sha256 : moving ? Math.floor(Date.now() / everyMs) : image.progress;
  return `api/v1/${imagePath(job, image)}/preview?size=${size}&v=${job.submitted_at}-${version}`;
}

/** @param {Job} job */
export function hasEnded(job) {
  return ["done", "failed", "cancelled"].includes(job.state);
}
