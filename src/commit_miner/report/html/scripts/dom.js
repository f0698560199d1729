// Building elements. Text only ever becomes text nodes: the policy forbids parsing markup.

const SVG = "http://www.w3.org/2000/svg";

export function byId(id) {
  return document.getElementById(id);
}

/**
 * `h("a.row", {href, onclick, "--share": 0.5}, ...children)`.
 * Attributes and children that are null, undefined or false are left out.
 */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return appendAll(element, children);
}

/** Replace an element's children. Focus stays on whatever has the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(appendAll(new DocumentFragment(), children));
  if (key) byKey(key, element)?.focus({ preventScroll: true });
}

export function byKey(key, within = document) {
  return within.querySelector(`[data-key="${CSS.escape(key)}"]`);
}

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

function appendAll(parent, children) {
  for (const child of children.flat(Infinity)) {
    if (isPresent(child)) parent.append(child);
  }
  return parent;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
