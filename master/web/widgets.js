// Small views that several pages share.
import { act, actionButton } from "./actions.js";
import { hasEnded, isUnderWay, previewUrl } from "./api.js";
import { workerColor } from "./colors.js";
import { h } from "./dom.js";
import { duration, percent, plural, whole } from "./format.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./dom.js").Maybe} Maybe */

const THUMBNAIL_SIDE = 192;
const THUMBNAIL_EVERY_MS = 2000;

/** @param {string} state Of a job or a worker. */
export function statePill(state) {
  return h("span.pill", { "data-state": state }, state);
}

/** @param {number} share @param {string} label @param {string} [color] */
export function bar(share, label, color) {
  const props = { role: "progressbar", "aria-label": label, "aria-valuenow": Math.floor(share * 100) };
  return h("div.bar", props, h("i", { style: { width: `${share * 100}%`, background: color || "var(--state)" } }));
}

/** @param {string} name */
export function workerName(name) {
  return h("span.worker-name", { title: name, style: { "--worker": workerColor(name) } },
    h("span.tail", {}, h("bdi", {}, name)));
}

/** @param {Job} job @param {import("./api.js").JobImage} [image] */
export function thumbnail(job, image) {
  const untouched = !image || (!image.progress && !isUnderWay(job, image));
  const src = untouched ? null : previewUrl(job, image, THUMBNAIL_SIDE, THUMBNAIL_EVERY_MS);
  return h("span.thumbnail", {}, src && h("img", { loading: "lazy", alt: "", src }));
}

/** @param {Job} job */
export function progressText(job) {
  if (job.state === "done") {
    return `in ${duration(job.elapsed_s)}`;
  }
  const left = job.state === "running" && job.eta_s !== null ? ` · ${duration(Math.ceil(job.eta_s) || 1)} left` : "";
  return percent(job.progress) + left;
}

/**
 * Whether the frames go by other numbers than 1, 2, 3 and so on.
 * @param {Job} job
 */
export function hasOwnNumbers(job) {
  return job.first_frame_number !== 1 || job.last_frame_number !== job.frame_count;
}

/** @param {Job} job */
export function sizeText(job) {
  const [image] = job.images;
  const done = job.frames_done < job.frame_count ? `${whole(job.frames_done)} of ` : "";
  const numbers = hasOwnNumbers(job) ? ` (${job.first_frame_number}–${job.last_frame_number})` : "";
  const frames = job.frame_count > 1
    ? done + plural(job.frame_count, "frame") + numbers : numbers && `frame ${job.first_frame_number}`;
  return [image && `${image.width} × ${image.height}`, frames].filter(Boolean).join(" · ");
}

/**
 * The one thing most likely wanted of a job in its state: a button that stays put, and keeps focus, as it changes.
 * @param {Job} job
 */
export function mainAction(job) {
  const [verb, label, past] = hasEnded(job) && job.state !== "done"
    ? ["retry", "Retry", "restarted"]
    : job.state === "paused" ? ["resume", "Resume", "resumed"] : ["pause", "Pause", "paused"];
  const props = { key: "main", disabled: job.state === "done", "aria-label": `${label} job ${job.id}` };
  return actionButton("button", props, label, () => act(`jobs/${job.id}/${verb}`, `Job ${job.id} ${past}`));
}

/** @param {string} title @param {...(Maybe | Maybe[])} body */
export function panel(title, ...body) {
  return h("section.panel", { key: title }, h("h2", {}, title), ...body);
}

/** @param {string} title @param {string} text @param {string} [command] */
export function emptyState(title, text, command) {
  return h("div.empty", {}, h("h3", {}, title), h("p", {}, text), command && h("code", {}, command));
}

/**
 * The flags that take a program to this farm.
 * @param {import("./api.js").Farm} farm
 */
export function farmFlags(farm) {
  const address = farm.address.replace(/^(0\.0\.0\.0|\[::\]):/, () => `${location.hostname}:`);
  return `--master ${address}${farm.keyed ? " --key-file FILE" : ""}`;
}

/** @param {Job} job @param {import("./api.js").Farm} farm */
export function waitingNotice(job, farm) {
  if (!job.waiting || job.state === "paused") {
    return null;
  }
  if (farm.worker_count) {
    return h("p.notice", {}, job.waiting);
  }
  return h("p.notice", {}, "Waiting for a worker. Start one with ", h("code", {}, `rtworker ${farmFlags(farm)}`));
}

/**
 * @param {number} offset @param {number} pageSize @param {number} total
 * @param {(offset: number) => string} linkTo
 */
export function pager(offset, pageSize, total, linkTo) {
  const last = Math.floor((total - 1) / pageSize) * pageSize;
  /** @param {string} text @param {string} label @param {number} to */
  const link = (text, label, to) =>
    h("a.button", { href: to === offset ? null : linkTo(to), "aria-label": label }, text);
  return total > pageSize && h("nav.pager", { "aria-label": "Pages" },
    h("span", {}, `${whole(offset + 1)}–${whole(Math.min(offset + pageSize, total))} of ${whole(total)}`),
    link("«", "First page", 0),
    link("‹", "Previous page", Math.max(offset - pageSize, 0)),
    link("›", "Next page", Math.min(offset + pageSize, last)),
    link("»", "Last page", last));
}

/**
 * The offset that a link asks for, brought back to a page that exists.
 * @param {URLSearchParams} query @param {number} pageSize @param {number} total
 */
export function pageOffset(query, pageSize, total) {
  const wanted = Math.min(Number(query.get("offset")) || 0, total - 1);
  return Math.floor(Math.max(wanted, 0) / pageSize) * pageSize;
}
