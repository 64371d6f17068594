// The settings of a new job.
import { h } from "./dom.js";
import { pickedFiles } from "./dropped.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {{target: HTMLInputElement}} FieldEvent */
/** @typedef {{redraw: () => void, draft: () => void, take: (files: import("./dropped.js").UploadFile[]) => void,
 *   typed: Set<string>}} Hooks `typed` holds the settings for which "Other" was chosen. */

const OTHER = "other";
const TURNTABLE_FRAMES = 48;
const SIZES = ["1280x720", "1920x1080", "3840x2160", "1080x1080"].map((size) => [size, size.replace("x", " × ")]);
const QUALITIES = [["16", "Quick: 16 samples"], ["128", "Good: 128 samples"], ["1024", "Best: 1,024 samples"]];

/**
 * @param {string} label @param {string} name @param {string[][]} choices Each a value and its text.
 * @param {string} value @param {(value: string) => void} choose
 */
function menu(label, name, choices, value, choose) {
  const onchange = (/** @type {FieldEvent} */ { target }) => choose(target.value);
  return h("label", { key: name }, h("span", {}, label), h("select", { name, value, onchange },
    choices.map(([own, text]) => h("option", { key: own, value: own, selected: own === value }, text))));
}

/**
 * A menu of common values, and a field for any other.
 * @param {Plan} plan @param {Hooks} hooks @param {string} label @param {string} name @param {string[][]} common
 * @param {import("./dom.js").Props} field
 */
function setting({ options, files }, { redraw, typed }, label, name, common, field) {
  const value = String(options[name] ?? "");
  const isTyped = typed.has(name) || (value !== "" && common.every(([own]) => own !== value));
  /** @param {string} text */
  const set = (text) => {
    options[name] = !text ? undefined : field.type === "number" ? Number(text) : text.replace("×", "x");
  };
  const choices = [["", files.length ? "As in the scene" : "As before"], ...common, [OTHER, "Other…"]];
  const choose = (/** @type {string} */ chosen) => {
    typed[chosen === OTHER ? "add" : "delete"](name);
    set(chosen === OTHER ? value : chosen);
    redraw();
  };
  const oninput = (/** @type {FieldEvent} */ { target }) => {
    typed.add(name);
    set(target.value.trim());
  };
  return [menu(label, name, choices, isTyped ? OTHER : value, choose),
    isTyped && h("input", { ...field, key: name, name: `other-${name}`, required: true, value, oninput })];
}

/**
 * A button that opens the system's file dialogue.
 * @param {string} label @param {import("./dom.js").Props} props @param {Hooks["take"]} take
 */
export function picker(label, props, take) {
  const onchange = (/** @type {FieldEvent} */ { target }) => {
    const files = pickedFiles(target.files || []);
    target.value = "";
    if (files.length) {
      take(files);
    }
  };
  return h("label.button.picker", { key: label }, label, h("input.unseen", { ...props, type: "file", onchange }));
}

/** @param {Plan} plan @param {Hooks} hooks */
function sceneMenu({ found }, { draft }) {
  const chosen = found.scenes.length > 1 ? "" : found.scenes[0] || found.choices[0];
  const names = [...new Set([chosen, ...found.choices])];
  const choices = names.map((name) => [name, name || `${found.scenes.length} scenes`]);
  return names.length > 1 && menu("Scene", "scene", choices, chosen, (name) => {
    found.scenes = [name];
    draft();
  });
}

/** @param {Plan} plan @param {Hooks} hooks */
function environmentFields({ found, options }, { draft, take }) {
  const names = [...new Set([...found.environments, options.environment].filter(Boolean))];
  const choices = [["", "The scene's own light"], ...names.map((name) => [name, name])];
  return [
    menu("Environment", "environment", choices, options.environment || "", (name) => {
      options.environment = name || undefined;
      draft();
    }),
    picker("Add an .hdr or .exr…", { name: "sky", accept: ".hdr,.exr" }, take),
  ];
}

/** @param {Plan} plan @param {Hooks} hooks */
function motionMenu({ options }, { redraw }) {
  const turntable = `Turntable of ${options.orbit || TURNTABLE_FRAMES}`;
  const choices = [["", "Still, or one a file"], ["animate", "The animation"], ["orbit", turntable]];
  return menu("Frames", "motion", choices, options.orbit ? "orbit" : options.animate ? "animate" : "", (motion) => {
    options.animate = motion === "animate" || undefined;
    options.orbit = motion === "orbit" ? TURNTABLE_FRAMES : undefined;
    redraw();
  });
}

/** @param {Plan} plan */
function denoiseBox({ options }) {
  const onchange = (/** @type {FieldEvent} */ { target }) => {
    options.denoise = target.checked || undefined;
  };
  return h("label.tick", {},
    h("input", { type: "checkbox", name: "denoise", checked: options.denoise, onchange }), "Denoise");
}

/** @param {Plan} plan @param {Hooks} hooks @param {boolean} canDenoise Whether a worker can. */
export function planFields(plan, hooks, canDenoise) {
  const { options } = plan, hasFiles = plan.files.length > 0;
  const sizeField = { placeholder: "2560x1440 or 50%", "aria-label": "Width x height" };
  const samplesField = { type: "number", min: 1, placeholder: "Samples", "aria-label": "Samples a pixel" };
  const oninput = (/** @type {FieldEvent} */ { target }) => {
    options.frames = target.value.replace(/\s/g, "").replace(/–/g, "-") || undefined;
  };
  return [
    sceneMenu(plan, hooks),
    ...setting(plan, hooks, "Size", "resolution", SIZES, sizeField),
    ...setting(plan, hooks, "Quality", "samples", QUALITIES, samplesField),
    (canDenoise || options.denoise) && denoiseBox(plan),
    ...hasFiles ? environmentFields(plan, hooks) : [],
    hasFiles && motionMenu(plan, hooks),
    h("label", { key: "frames" }, h("span", {}, "Which frames"),
      h("input", { name: "frames", placeholder: "All, or such as 1-24", value: options.frames || "", oninput })),
  ];
}
