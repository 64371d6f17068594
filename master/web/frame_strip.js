// The controls under an animation: play, the slider, and the strip of frames.
import { pressedOnce } from "./actions.js";
import { h } from "./dom.js";
import { whole } from "./format.js";
import { counterpart } from "./frames.js";
import { framesPerSecond } from "./player.js";
import { hasOwnNumbers, thumbnail } from "./widgets.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./frames.js").Shot} Shot */
/**
 * @typedef {object} Controls
 * @property {number} position The slider's frame, which may be ahead of the one on show.
 * @property {boolean} playing
 * @property {boolean} following
 * @property {(frame: number) => void} seek
 * @property {() => void} togglePlay
 * @property {() => void} toggleFollow
 */

/** @param {Job} job @param {number} frame @param {number} number */
function frameLabel(job, frame, number) {
  const place = `${whole(frame + 1)} of ${whole(job.frame_count)}`;
  return hasOwnNumbers(job) ? `Frame ${number} (${place})` : `Frame ${place}`;
}

/** @param {Job} job */
export function canPlay(job) {
  return job.frames_done > 1;
}

/** @param {Job} job @param {Shot[][]} frames @param {Shot} shot @param {Controls} controls */
export function frameStrip(job, frames, shot, { position, playing, following, seek, togglePlay, toggleFollow }) {
  const label = frameLabel(job, shot.frame, shot.frame_number);
  const longestLabel = frameLabel(job, job.frame_count - 1, job.last_frame_number);
  const play = h("button.play", {
    disabled: !canPlay(job), "aria-label": playing ? "Stop playing" : "Play", "aria-keyshortcuts": "Space",
    title: `${Number(framesPerSecond(job).toFixed(3))} frames a second (Space)`, "data-playing": playing,
    ...pressedOnce(togglePlay),
  });
  const slider = h("input", {
    type: "range", min: 0, max: job.frame_count - 1, value: position, "aria-label": "Frame", "aria-valuetext": label,
    oninput: (/** @type {{target: HTMLInputElement}} */ event) => seek(Number(event.target.value)),
  });
  const cells = frames.map((files) => counterpart(files, null)).map((cover) => h("button.frame", {
    key: cover.frame,
    title: cover.name,
    tabindex: -1, // the slider and the arrow keys reach them without 70 stops
    "aria-current": cover.frame === shot.frame && "true",
    "data-state": cover.done ? "done" : "running",
    style: { "--progress": cover.progress },
    onclick: () => seek(cover.frame),
  }, thumbnail(job, cover), h("span", {}, String(cover.frame_number))));
  const done = job.state === "done";
  return h("section.frames", { "aria-label": "Frames" },
    h("div.scrubber", {},
      play,
      h("span", { style: { "min-width": `${longestLabel.length - 2}ch` } }, label),
      slider,
      h("button", { disabled: done, "aria-pressed": String(following && !done), ...pressedOnce(toggleFollow) },
        "Follow")),
    h("div.strip", {}, cells));
}
