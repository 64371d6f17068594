// The page that makes a job: from dropped files, or again from an earlier job. Its plan outlives a visit elsewhere.
import { refresh } from "./actions.js";
import { call, hasEnded, Refusal } from "./api.js";
import { h } from "./dom.js";
import { plural, quantity } from "./format.js";
import { loadReel } from "./frames.js";
import { warningsNotice } from "./job_panels.js";
import { address, replaceAddress } from "./places.js";
import { Plan } from "./plan.js";
import { picker, planFields } from "./plan_form.js";
import { Viewer } from "./viewer.js";
import { bar, progressText, sizeText, statePill, waitingNotice } from "./widgets.js";
import { loadWorkers } from "./workers.js";

/** @typedef {import("./api.js").Farm} Farm */
/** @typedef {import("./dropped.js").UploadFile} UploadFile */

export const NEW_JOB_PATH = "/new";

/** @param {import("./sending.js").Sending} sending @param {() => void} stop */
function sendingNotice({ step, doneBytes, totalBytes }, stop) {
  const amount = totalBytes > 0 && `: ${quantity(doneBytes, "B")} of ${quantity(totalBytes, "B")}`;
  return h("div.notice.sending", { role: "status", "data-state": "running" },
    h("span", {}, step, amount || "…"), h("button", { type: "button", onclick: stop }, "Stop"),
    bar(totalBytes ? doneBytes / totalBytes : 0, step));
}

export class NewJobPage {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.title = "New job";
    this.redraw = redraw;
    this.viewer = new Viewer();
    this.stateId = "";
    this.isDrawDue = false;
    this.onChange = () => this.drawSoon();
    this.plan = new Plan(this.onChange);
    /** @type {import("./plan_form.js").Hooks} */
    this.hooks = { redraw, draft: () => this.submit(true), take: (files) => this.take(files), typed: new Set() };
    /** @type {?{refusal: ?string, canDenoise: boolean, reel: ?import("./frames.js").Reel}} */
    this.data = null;
  }

  get refreshMs() {
    return this.data && this.data.reel && !hasEnded(this.data.reel.job) ? 300 : 2000;
  }

  drawSoon() {
    if (!this.isDrawDue) {
      this.isDrawDue = true;
      requestAnimationFrame(() => {
        this.isDrawDue = false;
        this.redraw();
      });
    }
  }

  /** @param {Plan} plan */
  setPlan(plan) {
    this.plan.stop();
    this.plan = plan;
    this.hooks.typed.clear();
  }

  /**
   * Job ids hold only within one state folder.
   * @param {string} stateId
   */
  aimAt(stateId) {
    if (this.stateId && this.stateId !== stateId) {
      this.setPlan(new Plan(this.onChange));
    }
    this.stateId = stateId;
  }

  /** @param {Farm} farm @param {URLSearchParams} query */
  async load(farm, query) {
    const earlierId = Number(query.get("from")) || 0, before = this.data && this.data.reel;
    if (earlierId ? earlierId !== this.plan.earlierId : this.plan.earlierId) {
      const plan = earlierId ? await Plan.repeating(earlierId, this.onChange) : new Plan(this.onChange);
      if (String(query) === String(address().query)) {
        this.setPlan(plan);
      }
    }
    const { shownId } = this.plan, known = before && before.job.id === shownId ? before : null;
    const unlessRemoved = (/** @type {Error} */ error) => error instanceof Refusal ? null : Promise.reject(error);
    const [limits, workers, reel] = await Promise.all([
      call("uploads"), loadWorkers(), shownId ? loadReel(shownId, {}, known).catch(unlessRemoved) : null]);
    await (reel && this.viewer.prepare(reel.job, reel.shot));
    this.data = { refusal: limits.refusal, canDenoise: workers.some((worker) => worker.can_denoise), reel };
  }

  /** @param {UploadFile[]} files */
  take(files) {
    if (this.plan.canTakeAsSky(files)) {
      this.plan.addSky(files[0]);
    } else {
      this.setPlan(Plan.of(files, this.onChange));
    }
    const hash = `#${NEW_JOB_PATH}${this.plan.earlierId ? `?from=${this.plan.earlierId}` : ""}`;
    if (address().path === NEW_JOB_PATH) {
      replaceAddress(hash);
    } else {
      location.hash = hash;
    }
    this.redraw();
    if (!this.plan.isEmpty) {
      this.submit(true);
    }
  }

  /** @param {boolean} isDraft */
  async submit(isDraft) {
    const job = await this.plan.submit(this.stateId, isDraft);
    if (job && !isDraft) {
      this.setPlan(new Plan(this.onChange));
      if (address().path === NEW_JOB_PATH) {
        location.hash = `#/jobs/${job.id}`;
      }
    }
    refresh();
  }

  pickers() {
    return [picker("Choose files…", { name: "files", multiple: true }, this.hooks.take),
      picker("Choose a folder…", { name: "folder", webkitdirectory: true }, this.hooks.take)];
  }

  /** @param {?string} refusal */
  dropZone(refusal) {
    return h("section.panel.drop-zone", {}, h("div.empty", {},
      h("h3", {}, refusal ? "Nothing can be uploaded here" : "Drop a model, a folder or a zip"),
      h("p", {}, refusal || "glTF, OBJ, PLY, STL or a scene file, with its textures. A draft starts at once."),
      !refusal && h("div.actions", {}, this.pickers()),
      h("p", {}, "In Blender, use ", h("a.link", { href: "rtfarm-blender.zip", download: true }, "the add-on"), ".")));
  }

  /** @param {Farm} farm @param {?import("./frames.js").Reel} reel */
  screen(farm, reel) {
    if (!reel || reel.job.id !== this.plan.shownId) {
      return h("section.panel.screen.blank", {}, h("p.muted", {}, "The draft will be shown here."));
    }
    const { job, shot } = reel;
    return h("section.panel.screen", { "data-state": job.state },
      this.viewer.show(job, shot, null, "picture", { note: waitingNotice(job, farm) }),
      h("div.toolbar", {},
        h("a.link", { href: `#/jobs/${job.id}` }, `${job.id === this.plan.draftId ? "Draft, job" : "Job"} ${job.id}`),
        h("span.muted", {}, sizeText(job)), statePill(job.state), h("span.progress", {}, progressText(job))));
  }

  form() {
    const { plan } = this, disabled = Boolean(plan.sending);
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.submit(false);
    };
    const bytes = plan.files.reduce((sum, { size }) => sum + size, 0);
    return h("form.panel.settings", { key: plan, onsubmit },
      h("p.muted", {}, plan.files.length
        ? `${plural(plan.files.length, "file")}, ${quantity(bytes, "B")}`
        : `From the scene that job ${plan.earlierId} stored. Another light or motion needs its files.`),
      planFields(plan, this.hooks, Boolean(this.data && this.data.canDenoise)),
      h("div.actions", {},
        h("button", { type: "button", disabled, onclick: this.hooks.draft }, "Draft"),
        h("button.button.primary", { disabled }, "Render")));
  }

  /** @param {Farm} farm */
  view(farm) {
    const { plan } = this, { refusal, reel } = this.data || { refusal: null, reel: null };
    const job = reel && reel.job.id === plan.shownId ? reel.job : null, error = plan.error || (job && job.error);
    const failure = error && h("p.notice.error", { role: "alert" }, error);
    if (plan.isEmpty || refusal) {
      return [h("h1.unseen", {}, "New job"), !refusal && failure, this.dropZone(refusal)];
    }
    const stop = () => {
      plan.stop();
      this.redraw();
    };
    return [
      h("div.plan-heading", {}, h("h1", {}, h("bdi", {}, plan.name)), h("div.actions", {}, this.pickers())),
      h("div.job-body.plan", {},
        h("div.shown", {}, this.screen(farm, reel), plan.sending && sendingNotice(plan.sending, stop), failure,
          job && warningsNotice(job)),
        this.form()),
    ];
  }
}
