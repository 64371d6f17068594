// The job that is being put together: its files or the job it repeats, its settings, and its latest draft.
import { call, Refusal } from "./api.js";
import { Sending } from "./sending.js";

/** @typedef {import("./api.js").Job} Job */
/** @typedef {import("./dropped.js").UploadFile} UploadFile */
/** @typedef {{scenes?: string[], choices?: string[], environments?: string[]}} Findings */

const DRAFT_ENDING = " (draft)";
const NAME_LENGTH_MAX = 60;
const BLEND_FILE = /\.blend\d*$/i;
const SKY_FILE = /\.(hdr|exr)$/i;
const RENDERABLE_FILE = /\.(glb|gltf|obj|ply|stl|json|xml|scn|zip)$/i;

export class Plan {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.name = "";
    /** @type {UploadFile[]} */
    this.files = [];
    /** The job that it repeats, or 0. With no files, that job's stored scene is rendered. */
    this.earlierId = 0;
    /** The job whose picture is on show, or 0. */
    this.shownId = 0;
    this.draftId = 0;
    /** @type {Required<Findings>} */
    this.found = { scenes: [], choices: [], environments: [] };
    /** @type {Record<string, any>} As the API takes them. */
    this.options = {};
    /** @type {?Sending} */
    this.sending = null;
    this.error = "";
  }

  get isEmpty() {
    return !this.files.length && !this.earlierId;
  }

  /** @param {number} id @param {() => void} onChange */
  static async repeating(id, onChange) {
    const [job, source] = await Promise.all([call(`jobs/${id}?limit=1`), call(`jobs/${id}/source`)]);
    const plan = Object.assign(new Plan(onChange), { earlierId: id, shownId: id });
    plan.name = job.name.endsWith(DRAFT_ENDING) ? job.name.slice(0, -DRAFT_ENDING.length) : job.name;
    if (source.upload) {
      plan.files = (await call(`uploads/${source.upload}`)).files;
      plan.options = { ...source.options, draft: undefined, replace: undefined };
      plan.note(source);
    }
    return plan;
  }

  /** @param {UploadFile[]} files @param {() => void} onChange */
  static of(files, onChange) {
    const plan = new Plan(onChange), kept = files.filter(({ path }) => !BLEND_FILE.test(path));
    const main = kept.find(({ path }) => RENDERABLE_FILE.test(path));
    if (main) {
      plan.files = kept;
      plan.name = [...main.path.replace(/(\/.*|\.\w+)$/, "")].slice(0, NAME_LENGTH_MAX).join("");
      const skies = kept.filter(({ path }) => SKY_FILE.test(path) && !path.includes("/"));
      const isModel = kept.every(({ path }) => !/\.(json|xml|scn)$/i.test(path));
      plan.options.environment = skies.length === 1 && isModel ? skies[0].path : undefined;
    } else {
      plan.error = kept.length < files.length
        ? "A .blend file needs Blender. Render it with the add-on, which you can download below."
        : "There is no model or scene among those files.";
    }
    return plan;
  }

  /** @param {UploadFile[]} files */
  canTakeAsSky(files) {
    return this.files.length > 0 && files.length === 1 && SKY_FILE.test(files[0].path);
  }

  /** @param {UploadFile} sky */
  addSky(sky) {
    this.files = [...this.files.filter(({ path }) => path !== sky.path), sky];
    this.found.environments = [...new Set([...this.found.environments, sky.path])];
    this.options.environment = sky.path;
  }

  /** @param {Findings} findings */
  note({ scenes = this.found.scenes, choices = this.found.choices, environments = this.found.environments }) {
    this.found = { scenes, choices, environments };
  }

  stop() {
    if (this.sending) {
      this.sending.abort();
      this.sending = null;
    }
  }

  /** @param {Sending} sending @param {boolean} isDraft */
  async order(sending, isDraft) {
    const own = isDraft ? { name: this.name + DRAFT_ENDING, draft: true, samples: undefined } : { name: this.name };
    const options = { ...this.options, ...own }, { scenes } = this.found;
    const origin = this.files.length
      ? { upload: await sending.upload(this.files), scenes } : { from_job: this.earlierId };
    const hasDraft = this.draftId && await call(`jobs/${this.draftId}?limit=1`).catch(() => null);
    return sending.submit({ ...origin, options: { ...options, replace: hasDraft ? this.draftId : undefined } });
  }

  /**
   * A draft that is still rendering is cancelled.
   * @param {string} stateId @param {boolean} isDraft @returns {Promise<?Job>} Null if it failed or was overtaken.
   */
  async submit(stateId, isDraft) {
    this.stop();
    const sending = this.sending = new Sending(stateId, this.onChange);
    this.error = "";
    try {
      const job = await this.order(sending, isDraft);
      if (isDraft) {
        this.note(await call(`jobs/${job.id}/source`));
        this.draftId = this.shownId = job.id;
      }
      return sending === this.sending ? job : null;
    } catch (error) {
      if (sending === this.sending) {
        this.error = /** @type {Error} */ (error).message;
        this.note(error instanceof Refusal ? error.details : {});
      }
      return null;
    } finally {
      if (sending === this.sending) {
        this.stop();
      }
      this.onChange();
    }
  }
}
