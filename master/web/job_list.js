// One page of the jobs. Only that page is ever fetched, so their number does not matter.
import { isAimedAt } from "./actions.js";
import { archiveUrl, call, fileUrl, jobKey } from "./api.js";
import { h } from "./dom.js";
import { ago, plural, whole } from "./format.js";
import {
  bar, emptyState, mainAction, pageOffset, pager, progressText, sizeText, statePill, thumbnail,
} from "./widgets.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").Farm} Farm */
/** @typedef {{filter: string, offset: number, jobs: Job[]}} JobList */

const PAGE_SIZE = 20;
const FILTERS = new Map([
  ["all", ["queued", "running", "paused", "done", "failed", "cancelled"]],
  ["active", ["queued", "running", "paused"]],
  ["done", ["done"]],
  ["failed", ["failed"]],
  ["cancelled", ["cancelled"]],
]);

/** @param {Farm} farm @param {string} filter */
export function countJobs(farm, filter) {
  return (FILTERS.get(filter) || []).reduce((sum, state) => sum + farm.jobs[state], 0);
}

/**
 * The same rows, brought up to date, even those that have left the page or the filter.
 * @param {Job[]} rows @param {Job[]} fresh @returns {Promise<Job[]>}
 */
function updateRows(rows, fresh) {
  return Promise.all(rows.map((old) =>
    fresh.find(({ id }) => id === old.id) || call(`jobs/${old.id}?limit=1`).catch(() => old)));
}

/** @param {Farm} farm @param {URLSearchParams} query @param {?JobList} before @returns {Promise<JobList>} */
export async function loadJobList(farm, query, before) {
  const wanted = query.get("show") || "", filter = FILTERS.has(wanted) ? wanted : "all";
  const offset = pageOffset(query, PAGE_SIZE, countJobs(farm, filter));
  const jobs = await call(`jobs?state=${FILTERS.get(filter)}&offset=${offset}&limit=${PAGE_SIZE}`);
  if (before && before.filter === filter && before.offset === offset && isAimedAt(".job .actions")) {
    return { filter, offset, jobs: await updateRows(before.jobs, jobs) };
  }
  return { filter, offset, jobs };
}

/** @param {Job} job */
function row(job) {
  const [image] = job.images, files = job.image_count === 1 ? fileUrl(job, image) : archiveUrl(job);
  const facts = [`Job ${job.id}`, sizeText(job), job.priority && `priority ${job.priority}`, ago(job.submitted_at)];
  const remark = job.error || (job.state !== "paused" && job.waiting);
  return h("li.job", { key: jobKey(job), "data-state": job.state },
    thumbnail(job, image),
    h("div.about", {},
      h("a.name", { href: `#/jobs/${job.id}` }, h("bdi", {}, job.name)),
      h("span.muted", {}, facts.filter(Boolean).join(" · ")),
      h("span.remark", {},
        job.warning_count > 0 && h("span.warning", {}, plural(job.warning_count, "warning"), remark && " · "), remark)),
    h("div.standing", {},
      statePill(job.state), h("span.muted", {}, progressText(job)),
      job.state !== "done" && bar(job.progress, `Job ${job.id}`)),
    h("div.actions", {},
      job.state === "done" ? h("a.button", { href: files, download: true }, "Download") : mainAction(job)));
}

function goToJobField() {
  const onsubmit = (/** @type {Event & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    location.hash = `#/jobs/${Number(new FormData(event.target).get("id"))}`;
  };
  const labels = { placeholder: "Job id", "aria-label": "Go to job id" };
  return h("form", { onsubmit }, h("input", { name: "id", type: "number", min: 1, required: true, ...labels }));
}

/** @param {Farm} farm @param {JobList} list */
export function jobListView(farm, { filter, offset, jobs }) {
  const filters = [...FILTERS.keys()].map((name) =>
    h("a", { href: `#/?show=${name}`, "aria-current": name === filter && "true" },
      name, h("span.muted", {}, whole(countJobs(farm, name)))));
  return h("section.panel.jobs", {},
    h("div.toolbar", {}, h("h2", {}, "Jobs"), h("nav.segments", { "aria-label": "Show" }, filters),
      countJobs(farm, "all") > PAGE_SIZE && goToJobField()),
    jobs.length ? h("ul", {}, jobs.map(row)) : emptyState(`No ${filter} jobs`, "Any that come will show here."),
    pager(offset, PAGE_SIZE, countJobs(farm, filter), (to) => `#/?show=${filter}&offset=${to}`));
}
