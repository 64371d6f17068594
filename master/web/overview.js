// The first page: what is being rendered, how fast, by whom, and the jobs.
import { call, imagePath, jobKey } from "./api.js";
import { Chart, CHART_SECONDS } from "./chart.js";
import { workerColor } from "./colors.js";
import { h } from "./dom.js";
import { plural, quantity, scaled, whole } from "./format.js";
import { loadReel } from "./frames.js";
import { countJobs, jobListView, loadJobList } from "./job_list.js";
import { Viewer } from "./viewer.js";
import { bar, emptyState, farmFlags, panel, progressText, sizeText, statePill, workerName } from "./widgets.js";
import { currentWork, loadWorkers, noWorkers } from "./workers.js";

/** @typedef {import("./api.js").Farm} Farm */
/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./api.js").FarmWorker} FarmWorker */
/** @typedef {{reel: import("./frames.js").Reel, tiles: ?import("./api.js").Tiles}} Feature */

const WORKERS_SHOWN = 4;

/**
 * The job on show stays while it runs, so that the picture does not jump between jobs that share the farm.
 * @param {Farm} farm @param {?Feature} before @param {Viewer} viewer @returns {Promise<?Feature>}
 */
async function loadFeature(farm, before, viewer) {
  const states = farm.jobs.running ? "running" : farm.jobs.done ? "done" : "";
  /** @type {Job[]} */
  const jobs = await call(`jobs?state=${states}&limit=${states === "running" ? 10 : 1}`);
  const moving = jobs.filter((job) => job.worker_count), candidates = moving.length ? moving : jobs;
  const job = candidates.find((other) => before && jobKey(other) === jobKey(before.reel.job)) || candidates[0];
  if (!job) {
    return null;
  }
  const known = before && jobKey(before.reel.job) === jobKey(job) ? before.reel : null;
  const reel = await loadReel(job.id, known && viewer.isWaiting ? { frame: known.shot.frame } : {}, known);
  const [tiles] = await Promise.all([
    job.state === "running" ? call(`${imagePath(job, reel.shot)}/tiles`) : null, viewer.prepare(reel.job, reel.shot)]);
  return { reel, tiles };
}

/** @param {Farm} farm @param {FarmWorker[]} workers */
function workersPanel(farm, workers) {
  const shown = workers.slice(0, WORKERS_SHOWN), top = Math.max(1, ...shown.map((worker) => worker.rays_per_s));
  return panel("Workers",
    workers.length ? h("a.corner", { href: "#/workers" }, `All ${whole(workers.length)} →`) : noWorkers(farm),
    h("ul.meters", {}, shown.map((worker) => h("li", { key: worker.name },
      workerName(worker.name), h("span", {}, worker.state === "busy" && quantity(worker.rays_per_s, "rays/s")),
      h("span.muted.line", {}, `${currentWork(worker) || worker.state} · ${worker.isa} × ${worker.threads}`),
      bar(worker.rays_per_s / top, worker.name, workerColor(worker.name))))));
}

export class OverviewPage {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.title = "";
    this.viewer = new Viewer();
    this.chart = new Chart(redraw);
    /** @type {?{feature: ?Feature, list: import("./job_list.js").JobList, workers: FarmWorker[],
     *   samples: import("./api.js").Sample[]}} */
    this.data = null;
  }

  /** The list of workers comes whole, so a large farm is asked less often. */
  get refreshMs() {
    return 700 + (this.data ? this.data.workers.length : 0);
  }

  /** @param {Farm} farm @param {URLSearchParams} query */
  async load(farm, query) {
    const [feature, list, workers, samples] = await Promise.all([
      loadFeature(farm, this.data && this.data.feature, this.viewer),
      loadJobList(farm, query, this.data && this.data.list), loadWorkers(),
      call(`throughput?limit=${CHART_SECONDS + 1}`)]);
    this.data = { feature, list, workers, samples };
  }

  /** @param {Farm} farm @param {?Feature} feature */
  featureView(farm, feature) {
    if (!feature) {
      return h("section.panel.feature", {}, emptyState("Nothing to render yet",
        "Drop a model here or submit a scene, and watch it fill in.", `rtctl ${farmFlags(farm)} submit SCENE`));
    }
    const { job, shot } = feature.reel;
    return h("a.panel.feature.screen", { href: `#/jobs/${job.id}`, "data-state": job.state },
      this.viewer.show(job, shot, feature.tiles, "picture"),
      bar(job.progress, "Progress"),
      h("div.toolbar", {},
        h("strong.name", {}, h("bdi", {}, job.name)), h("span.muted", {}, sizeText(job)),
        statePill(job.state), h("span.progress", {}, progressText(job))));
  }

  /** @param {Farm} farm */
  view(farm) {
    if (!this.data) {
      return [];
    }
    const { feature, list, workers, samples } = this.data, [speed, prefix] = scaled(farm.rays_per_s);
    return [
      h("h1.unseen", {}, "Overview"),
      h("div.overview", {},
        this.featureView(farm, feature),
        panel("Throughput",
          h("p.speed", {}, h("strong", {}, speed), `${prefix}rays/s`,
            h("span.muted", {}, `${plural(farm.worker_count, "worker")} · ${plural(farm.thread_count, "thread")}`)),
          this.chart.view(samples)),
        workersPanel(farm, workers)),
      countJobs(farm, "all") > 0 && jobListView(farm, list),
    ];
  }
}
