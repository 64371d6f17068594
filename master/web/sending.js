// Gets files to the master and has a job made. It waits out a master that is busy or away, and resumes.
import { Refusal } from "./api.js";
import { sha256 } from "./sha256.js";

/** @typedef {import("./dropped.js").UploadFile} UploadFile */
/** @typedef {{sha256: string, size: number, received: number}} Missing */

// What nginx lets through unless it is told otherwise.
const PIECE_BYTES = 1 << 20;
const FILES_AT_ONCE = 3;
const RETRY_MS = 1000;
const PASSING_STATUSES = [502, 503, 504];

/** @param {UploadFile[]} files */
function totalBytes(files) {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** @param {Blob} blob @param {string} path */
async function readBytes(blob, path) {
  return blob.arrayBuffer().catch(() => Promise.reject(unreadable(path)));
}

/** @param {string} path */
function unreadable(path) {
  return new Error(`${path} cannot be read, or has changed since it was chosen. Drop it again.`);
}

export class Sending {
  /** @param {string} stateId @param {() => void} onProgress */
  constructor(stateId, onProgress) {
    this.stateId = stateId;
    this.onProgress = onProgress;
    this.controller = new AbortController();
    this.step = "Looking at the files";
    this.doneBytes = 0;
    this.totalBytes = 0;
  }

  abort() {
    this.controller.abort();
  }

  /** @param {string} step @param {number} bytes */
  begin(step, bytes) {
    Object.assign(this, { step, doneBytes: 0, totalBytes: bytes });
    this.advance(0);
  }

  /** @param {number} bytes */
  advance(bytes) {
    if (this.controller.signal.aborted) {
      throw new Error("Stopped.");
    }
    this.doneBytes += bytes;
    this.onProgress();
  }

  /** @param {string} method @param {string} path @param {BodyInit} body @returns {Promise<any>} */
  async request(method, path, body) {
    const headers = new Headers(this.stateId ? { "Rtfarm-State-Id": this.stateId } : {});
    const settings = { method, body, headers, signal: this.controller.signal };
    for (;;) {
      const response = await fetch(`api/v1/${path}`, settings).catch(() => null);
      const answer = response && await response.json().catch(() => null);
      this.advance(0);
      if (!response || PASSING_STATUSES.includes(response.status) || (response.ok && !answer)) {
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      } else if (!response.ok) {
        throw new Refusal(response.status, answer ? answer.error : `The answer was ${response.status}.`, answer);
      } else if (response.status !== 202) {
        return answer;
      }
    }
  }

  /** @param {UploadFile[]} files */
  async hash(files) {
    const unknown = files.filter((entry) => !entry.sha256);
    this.begin("Looking at the files", totalBytes(unknown));
    for (const entry of unknown) {
      const hash = await sha256(/** @type {File} */ (entry.file), (bytes) => this.advance(bytes))
        .catch(() => Promise.reject(unreadable(entry.path)));
      Object.assign(entry, { sha256: hash });
    }
  }

  /** @param {UploadFile} entry @param {Missing} missing */
  async sendFile({ file, path }, { sha256: hash, size, received }) {
    if (!file) {
      throw new Error(`The master no longer has ${path}. Drop the files again.`);
    }
    for (let offset = received; offset < size;) {
      const piece = await readBytes(file.slice(offset, offset + PIECE_BYTES), path);
      // A piece whose answer was lost is refused the second time, with the place to go on from.
      const answer = await this.request("PUT", `files/${hash}?offset=${offset}`, piece).catch((error) =>
        error.status === 409 && "received" in error.details ? error.details : Promise.reject(error));
      this.advance(answer.received - offset);
      offset = answer.received;
    }
  }

  /** @param {UploadFile[]} files @returns {Promise<string>} The upload's id. */
  async upload(files) {
    await this.hash(files);
    const list = files.map(({ path, size, sha256: hash }) => ({ path, size, sha256: hash }));
    /** @type {{id: string, missing: Missing[]}} */
    const { id, missing } = await this.request("POST", "uploads", JSON.stringify({ files: list }));
    const byHash = new Map(files.map((entry) => [entry.sha256, entry]));
    this.begin("Sending", missing.reduce((sum, { size, received }) => sum + size - received, 0));
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, async () => {
      for (let next; (next = missing.pop());) {
        await this.sendFile(/** @type {UploadFile} */ (byHash.get(next.sha256)), next);
      }
    }));
    return id;
  }

  /** @param {object} order @returns {Promise<import("./api.js").Job>} */
  submit(order) {
    this.begin("Reading the scene", 0);
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    return this.request("POST", "jobs", JSON.stringify({ request_id: id, ...order }));
  }
}
