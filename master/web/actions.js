// Changes to the farm, the buttons that ask for them, and how their outcome is told.
import { call, Refusal } from "./api.js";
import { byId, h } from "./dom.js";

const TOAST_MS = 4000;
const DOUBLE_CLICK_MS = 500;

let toastTimer = 0, pressedAt = -Infinity, stateId = "", pointerType = "";
/** @type {Set<string>} */
const unanswered = new Set();

addEventListener("pointermove", (event) => {
  pointerType = event.pointerType;
});

/** Asks the app to load the page's data now. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/**
 * Actions are refused unless the master still has the state folder whose jobs are on show.
 * @param {string} id
 */
export function aimAtState(id) {
  stateId = id;
}

/**
 * Whether a mouse rests on such an element. A list keeps its rows in place meanwhile.
 * @param {string} selector
 */
export function isAimedAt(selector) {
  return pointerType === "mouse" && Boolean(document.querySelector(`${selector}:hover`));
}

/** How long the page must yet stay as it is, so that a second tap meets what the first did and not its opposite. */
export function holdStillMs() {
  return Math.max(pressedAt + DOUBLE_CLICK_MS - performance.now(), 0);
}

/**
 * Props for a button that a double click or a held key presses once.
 * @param {() => unknown} action
 */
export function pressedOnce(action) {
  return {
    onclick: (/** @type {MouseEvent} */ event) => event.detail > 1 || action(),
    onkeydown: (/** @type {KeyboardEvent} */ event) => !(event.repeat && event.key === "Enter"),
  };
}

/** @param {string} selector @param {import("./dom.js").Props} props @param {string} label @param {() => void} action */
export function actionButton(selector, props, label, action) {
  const press = () => {
    pressedAt = performance.now();
    action();
  };
  return h(selector, { ...props, ...pressedOnce(press) }, label);
}

/** @param {string} message @param {boolean} failed */
export function toast(message, failed) {
  const element = byId("toast");
  element.textContent = message;
  element.className = failed ? "shown failed" : "shown";
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => element.classList.remove("shown"), failed ? 3 * TOAST_MS : TOAST_MS);
}

/** @param {string} path @param {string} outcome @param {string} [method] @returns {Promise<boolean>} */
export async function act(path, outcome, method = "POST") {
  if (unanswered.has(path)) {
    return false;
  }
  unanswered.add(path);
  try {
    await call(path, method, { "Rtfarm-State-Id": stateId });
    toast(outcome, false);
    return true;
  } catch (error) {
    const silence = "The master did not answer, but the request may still take effect. Check when it is back.";
    toast(error instanceof Refusal ? error.message : silence, true);
    return false;
  } finally {
    unanswered.delete(path);
    refresh();
  }
}

export async function logOut() {
  const response = await fetch("logout", { method: "POST" }).catch(() => null);
  if (response && response.ok) {
    location.reload();
  } else {
    toast("The master did not answer, so this browser is still logged in.", true);
  }
}
