// The address, and where each list was left: its filter and page, which the address holds, and its scrolling.

const LIST_PATHS = ["/", "/workers"];

/** @type {Map<string, {hash: string, scrollY: number}>} */
const places = new Map();
let currentPath = "", isScrollDue = false;

export function address() {
  const [path, query] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(query) };
}

/** @param {string} path */
function placeAt(path) {
  const place = places.get(path) || { hash: `#${path}`, scrollY: 0 };
  if (LIST_PATHS.includes(path)) {
    places.set(path, place);
  }
  return place;
}

/** @param {string} path */
export function lastAddress(path) {
  return placeAt(path).hash;
}

/**
 * Changes the address of this page without a step in the history, so that Back leaves the page.
 * @param {string} hash
 */
export function replaceAddress(hash) {
  history.replaceState(null, "", hash);
  placeAt(currentPath).hash = hash;
}

function noteScroll() {
  if (!isScrollDue) {
    placeAt(currentPath).scrollY = scrollY;
  }
}

/** Call when the address has changed, while the old page is still on show. */
export function enterPlace() {
  const { path } = address();
  if (path !== currentPath) {
    noteScroll();
    currentPath = path;
    isScrollDue = true;
  }
  placeAt(path).hash = location.hash || "#/";
}

/** Call when the page has its content. */
export function restoreScroll() {
  if (isScrollDue) {
    isScrollDue = false;
    scrollTo(0, placeAt(currentPath).scrollY);
  }
}

/** Across a reload. A browser that forbids storage throws, and then they are not kept. */
function keepPlaces() {
  try {
    JSON.parse(sessionStorage.getItem("places") || "[]").forEach(
      (/** @type {[string, any]} */ [path, place]) => places.set(path, place));
  } catch (error) {
    return;
  }
  addEventListener("pagehide", () => {
    noteScroll();
    sessionStorage.setItem("places", JSON.stringify([...places]));
  });
}

history.scrollRestoration = "manual";
keepPlaces();
