// The top of a job's page. Every control is there in every state, so that none moves under the pointer.
import { act, actionButton } from "./actions.js";
import { archiveUrl, fileUrl, hasEnded, jobKey } from "./api.js";
import { h, releaseField } from "./dom.js";
import { plural } from "./format.js";
import { lastAddress } from "./places.js";
import { bar, mainAction, progressText, sizeText, statePill } from "./widgets.js";

/** @typedef {import("./api.js").Job} Job */

const PRIORITY_RANGE = { min: -1000000, max: 1000000 };

/** @param {Job} job */
async function remove(job) {
  const agreed = confirm(`Remove job ${job.id} and its images from the master? This cannot be undone.`);
  if (agreed && await act(`jobs/${job.id}`, `Job ${job.id} removed`, "DELETE")) {
    location.hash = lastAddress("/");
  }
}

/** @param {Job} job */
function cancel(job) {
  if (confirm(`Cancel job ${job.id}? Its finished tiles are kept for Retry.`)) {
    act(`jobs/${job.id}/cancel`, `Job ${job.id} cancelled`);
  }
}

/** @param {Job} job */
function priorityField(job) {
  const onchange = async (/** @type {{target: HTMLInputElement}} */ { target }) => {
    const sent = target.value;
    if (target.reportValidity()) {
      await act(`jobs/${job.id}/priority?value=${Number(sent)}`, `Priority is ${Number(sent)}`);
      if (target.value === sent) {
        releaseField(target);
      }
    }
  };
  const props = { type: "number", required: true, disabled: hasEnded(job), ...PRIORITY_RANGE, value: job.priority };
  return h("label.priority", { title: "Higher goes first" }, "Priority", h("input", { ...props, onchange }));
}

/** @param {Job} job @param {import("./api.js").JobImage} image The one on show. */
export function jobHeading(job, image) {
  const ended = hasEnded(job), archiveTitle = `${plural(job.images_done, "finished file")}, as a zip archive`;
  return h("div.job-heading", { key: jobKey(job), "data-state": job.state },
    h("div.title", {},
      h("h1", {}, h("bdi", {}, job.name)),
      h("p", {}, statePill(job.state), h("span.progress", {}, progressText(job)),
        h("span.muted", {}, `Job ${job.id} · ${sizeText(job)}`))),
    h("div.actions", {},
      priorityField(job),
      mainAction(job),
      actionButton("button.danger", { key: ended }, ended ? "Remove" : "Cancel", () => (ended ? remove : cancel)(job)),
      h("a.button.again", { href: `#/new?from=${job.id}`, title: "With other settings" }, "Render again"),
      h("a.button.primary", { href: image.done && fileUrl(job, image), download: true, title: image.name }, "Download"),
      job.image_count > 1 &&
        h("a.button", { href: job.images_done > 0 && archiveUrl(job), download: true, title: archiveTitle },
          "Download all")),
    bar(job.progress, "Progress"));
}
