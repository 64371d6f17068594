// Chooses the page from the address, keeps its data fresh, and says when the master cannot be reached.
import { aimAtState, holdStillMs, logOut, toast } from "./actions.js";
import { call, Refusal } from "./api.js";
import { byId, h, patch } from "./dom.js";
import { acceptDrops } from "./dropped.js";
import { clock, whole } from "./format.js";
import { JobPage } from "./job.js";
import { countJobs } from "./job_list.js";
import { NEW_JOB_PATH, NewJobPage } from "./new_job.js";
import { OverviewPage } from "./overview.js";
import { address, enterPlace, lastAddress, restoreScroll } from "./places.js";
import { emptyState } from "./widgets.js";
import { WorkersPage } from "./workers.js";

/** @typedef {import("./api.js").Farm} Farm */
/**
 * @typedef {object} Page
 * @property {string} title
 * @property {number} refreshMs
 * @property {unknown} data Null until it has loaded.
 * @property {(farm: Farm, query: URLSearchParams) => Promise<void>} load
 * @property {(farm: Farm) => import("./dom.js").Maybe[]} view Draws what was last loaded.
 * @property {() => void} [afterView]
 * @property {() => void} [leave]
 * @property {(event: KeyboardEvent) => boolean} [press]
 */

/** @typedef {{page: Page, loadedAt: number, refusal: ?Refusal}} Visit */

const RETRY_MS = 1500;
const VISITS_KEPT = 8;

/**
 * By path, the latest last. They are what can be shown while the master is away.
 * @type {Map<string, Visit>}
 */
const visits = new Map();
const newJobPage = new NewJobPage(draw);
let visit = visitAt(address().path);
/** @type {?Farm} */
let farm = null;
let connected = true, loadTimer = 0, drawTimer = 0, loading = false, loadAgain = false;

/** @param {string} path @returns {Page} */
function pageAt(path) {
  const job = /^\/jobs\/(\d+)$/.exec(path), ListPage = path === "/workers" ? WorkersPage : OverviewPage;
  return path === NEW_JOB_PATH ? newJobPage : job ? new JobPage(Number(job[1]), draw) : new ListPage(draw);
}

/** @param {string} path @returns {Visit} */
function visitAt(path) {
  const found = visits.get(path) || { page: pageAt(path), loadedAt: 0, refusal: null };
  visits.delete(path);
  visits.set(path, found);
  const jobPaths = [...visits.keys()].filter((kept) => kept !== "/");
  jobPaths.slice(0, -VISITS_KEPT).forEach((old) => visits.delete(old));
  return found;
}

function header() {
  /** @param {string} path @param {string} label @param {boolean} current @param {?number} count */
  const link = (path, label, current, count) => h("a", { href: lastAddress(path), "aria-current": current && "page" },
    label, path !== NEW_JOB_PATH && h("span.muted.count", {}, count !== null && whole(count)));
  const onWorkers = visit.page instanceof WorkersPage, onNewJob = visit.page === newJobPage;
  return [
    h("a.brand", { href: "#/", "aria-label": "rtfarm" },
      h("img", { src: "assets/logo.svg", alt: "" }), h("span", {}, "rtfarm")),
    h("nav", { "aria-label": "Main" },
      link("/", "Jobs", !onWorkers && !onNewJob, farm && countJobs(farm, "active")),
      link("/workers", "Workers", onWorkers, farm && farm.worker_count),
      link(NEW_JOB_PATH, "New", onNewJob, null)),
    farm && h("span.muted.address", { title: `rtmaster ${farm.version}` }, farm.address),
    h("span.pill", { "data-state": connected ? "live" : "offline" }, connected ? "live" : "offline"),
    farm && farm.keyed && h("button", { onclick: logOut }, "Log out"),
  ];
}

/** @param {boolean} missing */
function content(missing) {
  if (missing) {
    return [emptyState("No such job", "It may have been removed.")];
  }
  if (farm && visit.page.data) {
    return visit.page.view(farm);
  }
  const absence = emptyState("Not loaded yet", "This page comes as soon as the master is back.");
  return [connected ? h("p.empty.late", {}, "Loading…") : absence];
}

function draw() {
  clearTimeout(drawTimer);
  if (holdStillMs() > 0) {
    drawTimer = window.setTimeout(draw, holdStillMs());
  } else {
    drawNow();
  }
}

function drawNow() {
  const { page, refusal, loadedAt } = visit;
  const missing = Boolean(refusal && refusal.status === 404 && page instanceof JobPage);
  document.title = [connected ? page.title : "offline", "rtfarm"].filter(Boolean).join(" · ");
  document.body.classList.toggle("offline", !connected);
  patch(byId("header"), header());
  patch(byId("notices"), [
    !connected && h("p.notice.error", {}, h("strong", {}, "The master does not answer. "),
      loadedAt > 0 && `This is the farm as of ${clock(loadedAt)}. `, "The page will catch up by itself."),
    connected && refusal && !missing && h("p.notice.error", {}, refusal.message),
    farm && farm.store_error && h("p.notice.error", {}, h("strong", {}, "The master cannot write its state. "),
      `Work goes on once it can. ${farm.store_error}`),
  ]);
  patch(byId("page"), content(missing));
  if (farm && page.data) {
    aimAtState(farm.state_id);
    restoreScroll();
  }
  if (page.afterView) {
    page.afterView();
  }
}

/** One load at a time, each timed from the end of the last: a slow master is asked less often, a hidden tab never. */
function load() {
  clearTimeout(loadTimer);
  loadAgain = loading;
  if (loading || document.hidden) {
    return;
  }
  loading = true;
  fetchData().then(() => {
    loading = false;
    loadTimer = window.setTimeout(load, loadAgain ? 0 : !connected || visit.refusal ? RETRY_MS : visit.page.refreshMs);
    draw();
  });
}

/**
 * Under another state folder, nothing that was loaded holds.
 * @param {Farm} fresh
 */
function takeFarm(fresh) {
  const isOther = farm && farm.state_id !== fresh.state_id;
  farm = fresh;
  newJobPage.aimAt(fresh.state_id);
  if (isOther) {
    visits.clear();
    enterVisit();
  }
}

async function fetchData() {
  let loaded = visit;
  try {
    const fresh = /** @type {Farm} */ (await call("farm"));
    takeFarm(fresh);
    loaded = visit;
    await loaded.page.load(fresh, address().query);
    Object.assign(loaded, { loadedAt: Date.now() / 1000, refusal: null });
    connected = true;
  } catch (error) {
    connected = error instanceof Refusal;
    if (error instanceof Refusal) {
      loaded.refusal = error;
      if (error.status === 401) {
        location.reload();
      }
    }
  }
}

function enterVisit() {
  const next = visitAt(address().path);
  if (next !== visit) {
    if (visit.page.leave) {
      visit.page.leave();
    }
    visit = next;
    patch(byId("page"), []);
    byId("page").focus({ preventScroll: true });
  }
  drawNow();
}

function navigate() {
  enterPlace();
  enterVisit();
  load();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { page } = visit, isTyping = event.target instanceof HTMLInputElement && event.target.type !== "range";
  if (event.ctrlKey || event.altKey || event.metaKey || isTyping || event.target instanceof HTMLSelectElement) {
    return;
  }
  const destination = { j: "/", Escape: "/", w: "/workers", n: NEW_JOB_PATH }[event.key];
  if (destination) {
    location.hash = lastAddress(destination);
  } else if (page.press && page.press(event)) {
    event.preventDefault();
  }
}

acceptDrops((files) => files.then((found) => newJobPage.take(found), () => toast("That folder cannot be read.", true)));
addEventListener("hashchange", navigate);
addEventListener("refresh", load);
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", load);
navigate();
