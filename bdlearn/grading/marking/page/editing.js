// What the instructor can do to the mark in view.
import { isTotal, mostPoints, rounded, savedMark, tickNames } from "./desk.js";
import { drafts, isStuck, shownMark, tickedNames } from "./drafts.js";
import { place } from "./place.js";
import { change, discard, saveOverConflict } from "./saving.js";

const TYPING_PAUSE = 300; // milliseconds

export function edit(changes, options) {
  place.beforeEdits ??= shownMark(place.item);
  change(place.item, changes, options);
}

export function undo() {
  if (place.beforeEdits) {
    change(place.item, place.beforeEdits);
  }
}

export function typePoints(points) {
  edit({ points }, { confirm: true, delay: TYPING_PAUSE });
}

export function typeComment(comment) {
  edit({ comment }, { delay: TYPING_PAUSE });
}

function pointsFor(tickCount) {
  const lineCount = tickNames(place.item).length;
  const most = mostPoints(place.item);
  if (tickCount === lineCount) {
    return String(most);
  }
  if (tickCount === 0) {
    return "";
  }
  return rounded(most * (tickCount / lineCount));
}

function setTicks(names) {
  const ticks = names.join(" ");
  if (isTotal(place.item)) {
    edit({ ticks });
  } else {
    edit({ ticks, points: pointsFor(names.length) }, { confirm: true });
  }
}

export function toggleTick(index) {
  const names = tickNames(place.item);
  if (index >= names.length) {
    return;
  }
  const ticked = new Set(tickedNames(place.item));
  if (ticked.has(names[index])) {
    ticked.delete(names[index]);
  } else {
    ticked.add(names[index]);
  }
  setTicks(names.filter((name) => ticked.has(name)));
}

export function giveFull() {
  setTicks(tickNames(place.item));
}

export function giveZero() {
  if (!isTotal(place.item)) {
    edit({ points: "0", ticks: "" }, { confirm: true });
  }
}

export function answerYes() {
  if (drafts.get(place.item)?.conflict) {
    saveOverConflict(place.item);
  } else if (savedMark(place.item).problem === "changed") {
    edit({}, { confirm: true });
  }
}

export function answerNo() {
  if (drafts.get(place.item)?.conflict) {
    place.beforeEdits = null; // undo must not take away the mark that was just kept
  }
  if (isStuck(place.item)) {
    discard(place.item);
  }
}
