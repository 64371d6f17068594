// Chooses the page from the address, keeps its data fresh, and says when the master cannot be reached.
import { call, Refusal } from "./api.js";
import { byId, h, patch } from "./dom.js";
import { clock, whole } from "./format.js";
import { JobPage } from "./job.js";
import { countJobs } from "./job_list.js";
import { OverviewPage } from "./overview.js";
import { emptyState } from "./widgets.js";
import { WorkersPage } from "./workers.js";

/** @typedef {import("./api.js").Farm} Farm */
/**
 * @typedef {object} Page
 * @property {string} title
 * @property {number} refreshMs
 * @property {(farm: Farm, query: URLSearchParams) => Promise<void>} load
 * @property {(farm: Farm) => import("./dom.js").Maybe[]} view Draws what was last loaded.
 * @property {() => void} [afterView]
 * @property {(key: string) => boolean} [press]
 */

const RETRY_MS = 1500;

/** @type {Page} */
let page = new OverviewPage(draw);
let pagePath = "/";
/** @type {?Farm} */
let farm = null;
/**
 * Why the last load failed.
 * @type {unknown}
 */
let failure = null;
let loadedAt = 0, timer = 0, loading = false, loadAgain = false;

function address() {
  const [path, query] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(query) };
}

/** @param {boolean} connected */
function header(connected) {
  /** @param {string} href @param {string} label @param {boolean} current @param {?number} count */
  const link = (href, label, current, count) => h("a", { href, "aria-current": current && "page" },
    label, Boolean(count) && h("span.muted", {}, whole(Number(count))));
  const onWorkers = page instanceof WorkersPage;
  return [
    h("a.brand", { href: "#/" }, h("img", { src: "assets/logo.svg", alt: "" }), "rtfarm"),
    h("nav", { "aria-label": "Main" },
      link("#/", "Jobs", !onWorkers, farm && countJobs(farm, "active")),
      link("#/workers", "Workers", onWorkers, farm && farm.worker_count)),
    farm && h("span.muted.address", { title: `rtmaster ${farm.version}` }, farm.address),
    h("span.pill", { "data-state": connected ? "live" : "offline" }, connected ? "live" : "offline"),
  ];
}

function draw() {
  const refusal = failure instanceof Refusal ? failure : null, connected = !failure || Boolean(refusal);
  const missing = refusal && refusal.status === 404 && page instanceof JobPage;
  document.title = [connected ? page.title : "offline", "rtfarm"].filter(Boolean).join(" · ");
  document.body.classList.toggle("offline", !connected);
  patch(byId("header"), header(connected));
  patch(byId("notices"), [
    !connected && h("p.notice.error", {}, h("strong", {}, "The master does not answer. "),
      loadedAt > 0 && `This is the farm as of ${clock(loadedAt)}. `, "The page will catch up by itself."),
    refusal && !missing && h("p.notice.error", {}, refusal.message),
    farm && farm.store_error && h("p.notice.error", {}, h("strong", {}, "The master cannot write its state. "),
      `Work goes on once it can. ${farm.store_error}`),
  ]);
  const content = missing ? [emptyState("No such job", "It may have been removed.")] : farm ? page.view(farm) : [];
  patch(byId("page"), content);
  if (page.afterView) {
    page.afterView();
  }
}

/** One load at a time, each timed from the end of the last: a slow master is asked less often, a hidden tab never. */
function load() {
  clearTimeout(timer);
  loadAgain = loading;
  if (loading || document.hidden) {
    return;
  }
  loading = true;
  fetchData().then(() => {
    loading = false;
    timer = window.setTimeout(load, loadAgain ? 0 : failure ? RETRY_MS : page.refreshMs);
    draw();
  });
}

async function fetchData() {
  const loadingPage = page;
  try {
    farm = /** @type {Farm} */ (await call("farm"));
    await loadingPage.load(farm, address().query);
    loadedAt = Date.now() / 1000;
    failure = null;
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) {
      location.reload();
    }
    failure = page === loadingPage ? error : null;
  }
}

function navigate() {
  const { path } = address(), job = /^\/jobs\/(\d+)$/.exec(path);
  if (path !== pagePath) {
    pagePath = path;
    const ListPage = path === "/workers" ? WorkersPage : OverviewPage;
    page = job ? new JobPage(Number(job[1]), draw) : new ListPage(draw);
    patch(byId("page"), []);
    byId("page").focus({ preventScroll: true });
  }
  load();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey || event.target instanceof HTMLInputElement) {
    return;
  }
  const destination = { j: "#/", Escape: "#/", w: "#/workers" }[event.key];
  if (destination) {
    location.hash = destination;
  } else if (page.press && page.press(event.key)) {
    event.preventDefault();
  }
}

addEventListener("hashchange", navigate);
addEventListener("refresh", load);
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", load);
navigate();
