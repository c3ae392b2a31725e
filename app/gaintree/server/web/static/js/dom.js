// Building elements. A string child always becomes a text node, so data is never read as markup.

/** `el("p.hint", {id: "x", onclick}, "text", child)`. The attributes may be left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const hasAttributes = children[0]?.constructor === Object;
  if (hasAttributes) setAttributes(element, children.shift());
  return fill(element, children);
}

/** `on…` adds a listener. Null and false remove an attribute, and true sets an empty one. */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids the style attribute, but not the style object.
    else if (name === "style") Object.assign(element.style, value);
    else if (value == null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
}

/**
 * Replace an element's children. Lists are flattened. Null and false are left out, so
 * `isShown && child` is an optional child.
 */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

export function svg(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  return element;
}

let lastId = 0;

export function newId() {
  return `e${++lastId}`;
}
