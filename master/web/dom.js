// Views describe the page with h(), and patch() changes only what differs, so that focus, selection and scrolling
// outlive each refresh. Strings become text nodes and nothing else: no name can turn into markup.

/** @typedef {Record<string, any>} Props Attributes; `on...` handlers; `style`, an object; `key`, a row's identity. */
/** @typedef {{tag: string, props: Props, children: Child[]}} View */
/** @typedef {View | Element | string} Child An element is put in as it is, and left alone. */
/** @typedef {Child | false | null | undefined} Maybe */

const SVG_TAGS = new Set(["svg", "path", "line"]);

/** @type {WeakMap<Node, Props>} */
const propsOf = new WeakMap();

/**
 * The value that each field had when it last agreed with its view.
 * @type {WeakMap<Element, string>}
 */
const agreedValues = new WeakMap();

/**
 * @param {string} selector A tag, and any classes after dots.
 * @param {Props} [props]
 * @param {...(Maybe | Maybe[])} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return {
    tag,
    props: classes.length ? { ...props, class: classes.join(" ") } : props,
    children: /** @type {Child[]} */ (children.flat().filter(Boolean)),
  };
}

/**
 * Lets the view overwrite what was typed, once that has been dealt with.
 * @param {HTMLInputElement} field
 */
export function releaseField(field) {
  agreedValues.set(field, field.value);
}

/**
 * Only what is being typed is left alone: focus by itself must not keep an old value on show.
 * @param {HTMLInputElement} field @param {string} value
 */
function setValue(field, value) {
  const isEdited = field === document.activeElement && field.value !== agreedValues.get(field);
  if (!isEdited && field.value !== value) {
    field.value = value;
  }
  if (field.value === value) {
    releaseField(field);
  }
}

/** @param {HTMLElement} element @param {string} name @param {any} value */
function setProp(element, name, value) {
  if (name.startsWith("on")) {
    Object.assign(element, { [name]: value });
  } else if (name === "style") {
    element.style.cssText = Object.entries(value || {}).map((entry) => entry.join(":")).join(";");
  } else if (name === "value" && !(element instanceof HTMLOptionElement)) {
    setValue(/** @type {HTMLInputElement} */ (element), String(value));
  } else if (value === false || value === null || value === undefined) {
    element.removeAttribute(name);
  } else if (name !== "key") {
    element.setAttribute(name, value === true ? "" : value);
  }
}

/** @param {HTMLElement} element @param {Props} props */
function setProps(element, props) {
  const old = propsOf.get(element) || {};
  for (const name of Object.keys({ ...old, ...props })) {
    if (props[name] !== old[name] || name === "value") {
      setProp(element, name, props[name]);
    }
  }
  propsOf.set(element, props);
}

/** @param {Node} node @param {View | string} child */
function fits(node, child) {
  if (typeof child === "string") {
    return node instanceof Text;
  }
  const props = propsOf.get(node);
  const alike = props && props.key === child.props.key && props.class === child.props.class;
  return alike && node.nodeName.toLowerCase() === child.tag;
}

/** @param {View | string} child @returns {Node} */
function create(child) {
  if (typeof child === "string") {
    return document.createTextNode(child);
  }
  if (SVG_TAGS.has(child.tag)) {
    return document.createElementNS("http://www.w3.org/2000/svg", child.tag);
  }
  return document.createElement(child.tag);
}

/** @param {Element} parent @param {Maybe[]} children */
export function patch(parent, children) {
  const spare = new Set(/** @type {Iterable<Node>} */ (parent.childNodes));
  const nodes = /** @type {Child[]} */ (children.filter(Boolean)).map((child) => {
    if (child instanceof Element) {
      spare.delete(child);
      return child;
    }
    const node = [...spare].find((candidate) => fits(candidate, child)) || create(child);
    spare.delete(node);
    if (typeof child !== "string") {
      setProps(/** @type {HTMLElement} */ (node), child.props);
      patch(/** @type {Element} */ (node), child.children);
    } else if (node.nodeValue !== child) {
      node.nodeValue = child;
    }
    return node;
  });
  spare.forEach((node) => parent.removeChild(node));
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) {
      parent.insertBefore(node, parent.childNodes[index] || null);
    }
  });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
