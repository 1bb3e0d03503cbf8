// Make and replace parts of the page. A string given as a child is always put in as text.

export function byId(id) {
  return document.getElementById(id);
}

export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

// The only way in for HTML. Give it nothing but the output of the server's Markdown renderer.
export function rendered(html, className = "") {
  const element = make("div", { innerHTML: html, className });
  for (const link of element.querySelectorAll("a")) {
    link.target = "_blank";
  }
  return element;
}

export function keyCap(key) {
  return make("kbd", {}, key);
}

export function button(text, onclick, key = "") {
  const element = make("button", { onclick }, text);
  if (key) {
    element.append(" ", keyCap(key));
  }
  return element;
}

export function warning(...parts) {
  return make("p", { className: "warning" }, ...parts);
}

const drawnFrom = new Map();

// Redrawing only when the inputs have changed keeps the focus, and any selected text, where it is.
export function draw(id, inputs, makeChildren) {
  const now = JSON.stringify(inputs);
  if (drawnFrom.get(id) !== now) {
    byId(id).replaceChildren(...makeChildren());
    drawnFrom.set(id, now);
  }
}

export function drawOptions(id, labels, selectedIndex) {
  draw(id, labels, () => labels.map((label) => new Option(label)));
  byId(id).selectedIndex = selectedIndex;
}

// marking.js listens, so that a module which changes something need not know what shows it.
export function redraw() {
  dispatchEvent(new Event("redraw"));
}
