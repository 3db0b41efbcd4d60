// Makes and finds elements. Strings only ever become text nodes, so nothing in a recording can be markup.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element ${id}`);
  return element;
}

/** An input or a select. @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} color */
export function swatch(color) {
  const element = make("span", "swatch");
  element.style.background = color;
  return element;
}

/** Leaves equal children in place, so that they keep a click or the focus while the report plays. @param {string} id @param {Node[]} children */
export function fill(id, children) {
  const old = byId(id).childNodes;
  if (old.length !== children.length || children.some((child, i) => !child.isEqualNode(old[i]))) {
    byId(id).replaceChildren(...children);
  }
}
