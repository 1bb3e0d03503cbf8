// What each key does.
import { toggleOfferedLine } from "./comments.js";
import { isTotal, mostPoints, tickNames } from "./desk.js";
import { shownMark } from "./drafts.js";
import { answerNo, answerYes, giveFull, giveZero, toggleTick, undo } from "./editing.js";
import { byId } from "./elements.js";
import { goBack, nextUnmarked, place, stepInList, stepToList } from "./place.js";

const BLANK_OR_NUMBER = /^\s*(\d+[.,]?\d*|[.,]\d+)?\s*$/;
const STARTS_A_NUMBER = /^[\d.]$/;
const NUMBERS_A_LINE = /^[1-9]$/;
const LETTER = /^\p{L}$/u;

export const ACTIONS = {
  Enter: moveOnUnlessMistyped,
  j: () => stepInList(1),
  k: () => stepInList(-1),
  ArrowRight: () => stepInList(1),
  ArrowLeft: () => stepInList(-1),
  ">": () => stepToList(1),
  "<": () => stepToList(-1),
  b: goBack,
  u: undo,
  0: giveZero,
  f: giveFull,
  y: answerYes,
  n: answerNo,
  p: startPoints,
  c: startComment,
  r: () => byId("search").focus(),
  s: () => byId("who").focus(),
  e: () => byId("exercise").focus(),
  m: () => byId("more").toggleAttribute("open"),
  h: () => byId("hide").click(),
};

function moveOnUnlessMistyped() {
  const box = byId("points");
  const isNoNumber = document.activeElement === box && !BLANK_OR_NUMBER.test(box.value);
  const points = parseFloat(shownMark(place.item).points.replace(",", "."));
  const isTooMany = points > (mostPoints(place.item) ?? Infinity);
  if (!isNoNumber && !isTooMany) {
    nextUnmarked();
  }
}

function startPoints() {
  byId("points").focus();
  byId("points").select();
}

function startComment() {
  const box = byId("comment");
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

function actionInSearch(key) {
  if (key === "Enter") {
    return () => toggleOfferedLine(0);
  }
  if (NUMBERS_A_LINE.test(key)) {
    return () => toggleOfferedLine(Number(key) - 1);
  }
  return null;
}

// Nothing, where the key should do what it does on any page.
function actionFor({ key, target, shiftKey }) {
  if (key === "Escape") {
    return () => target.blur();
  }
  if (target.matches("select")) {
    return key === "Enter" ? () => target.blur() : null;
  }
  if (target.matches("#search")) {
    return actionInSearch(key);
  }
  if (target.matches("#points, #comment")) {
    return key === "Enter" && !shiftKey ? moveOnUnlessMistyped : null;
  }
  if (key === "Enter" && target.matches("button, summary, a")) {
    return null;
  }
  if (NUMBERS_A_LINE.test(key)) {
    return () => toggleTick(Number(key) - 1);
  }
  if (LETTER.test(key) && !shiftKey) {
    return ACTIONS[key.toLowerCase()]; // whatever Caps Lock says
  }
  return ACTIONS[key];
}

export function onKey(event) {
  const isForTheBrowser = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  if (!place.item || isForTheBrowser) {
    return;
  }
  const isInABox = event.target.matches("select, #points, #comment, #search");
  const hasNoRubric = !isTotal(place.item) && tickNames(place.item).length === 0;
  const action = actionFor(event);
  if (hasNoRubric && !isInABox && STARTS_A_NUMBER.test(event.key)) {
    startPoints(); // the key then lands in the box
  } else if (action) {
    event.preventDefault();
    action();
  } else if (!isInABox && LETTER.test(event.key)) {
    startComment(); // someone who forgets `c` is writing a sentence, whose letters must not act as keys
  }
}
