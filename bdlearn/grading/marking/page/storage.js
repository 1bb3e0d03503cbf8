// What the browser keeps for this grading folder. Every tab shares it, and it outlasts them all.

const PREFIX = `${document.documentElement.dataset.folder} `;

export function stored(name) {
  return localStorage.getItem(PREFIX + name);
}

export function store(name, text) {
  localStorage.setItem(PREFIX + name, text);
}

export function forget(name) {
  localStorage.removeItem(PREFIX + name);
}

export function storedNames() {
  const ours = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
  return ours.map((name) => name.slice(PREFIX.length));
}
