// Changes to the farm, and how their outcome is told.
import { call, Refusal } from "./api.js";
import { byId } from "./dom.js";

const TOAST_MS = 4000;
let toastTimer = 0;

/** Asks the app to load the page's data now. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/** @param {string} message @param {boolean} failed */
function toast(message, failed) {
  const element = byId("toast");
  element.textContent = message;
  element.className = failed ? "shown failed" : "shown";
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => element.classList.remove("shown"), failed ? 2 * TOAST_MS : TOAST_MS);
}

/** @param {string} path @param {string} outcome @param {string} [method] @returns {Promise<boolean>} */
export async function act(path, outcome, method = "POST") {
  try {
    await call(path, method);
    toast(outcome, false);
    return true;
  } catch (error) {
    toast(error instanceof Refusal ? error.message : "The master did not answer.", true);
    return false;
  } finally {
    refresh();
  }
}
