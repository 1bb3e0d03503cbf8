// Every line of a comment on this question can be used again.
import { desk, idOf, itemOf } from "./desk.js";
import { shownMark } from "./drafts.js";
import { edit } from "./editing.js";
import { byId, draw, keyCap, make } from "./elements.js";
import { place } from "./place.js";

const MOST_OFFERED = 9; // one for each digit
const offeredBefore = new Map(); // by exercise, so that a line keeps its number as others are added

function linesOf(item) {
  const lines = shownMark(item).comment.split("\n");
  return lines.map((line) => line.trim()).filter((line) => line !== "");
}

function countOthersLines() {
  const counts = new Map();
  const items = desk.rows.map((row) => itemOf(row, idOf(place.item)));
  const others = items.filter((item) => item !== place.item);
  for (const line of others.flatMap(linesOf)) {
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return counts;
}

function offeredLines() {
  const id = idOf(place.item);
  const counts = countOthersLines();
  const own = linesOf(place.item);
  const before = offeredBefore.get(id) ?? [];
  const stillInUse = before.filter((line) => counts.has(line) || own.includes(line));
  const commonestFirst = [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
  const lines = [...new Set([...stillInUse, ...commonestFirst])];
  offeredBefore.set(id, lines);

  const search = byId("search").value.toLowerCase();
  const found = lines.filter((line) => line.toLowerCase().includes(search));
  return found.slice(0, MOST_OFFERED);
}

export function toggleOfferedLine(index) {
  const line = offeredLines()[index];
  if (!line) {
    return;
  }
  const { comment } = shownMark(place.item);
  const lines = comment === "" ? [] : comment.trimEnd().split("\n");
  const otherLines = lines.filter((each) => each.trim() !== line);
  const isUsed = otherLines.length < lines.length;
  const newLines = isUsed ? otherLines : [...lines, line];
  byId("search").value = "";
  byId("search").blur();
  edit({ comment: newLines.join("\n") });
}

function lineButton({ line, isUsed }, index) {
  const properties = { ariaPressed: isUsed, onclick: () => toggleOfferedLine(index) };
  return make("button", properties, keyCap(`r ${index + 1}`), ` ${line}`);
}

export function showOfferedLines() {
  const own = linesOf(place.item);
  const offers = offeredLines().map((line) => ({ line, isUsed: own.includes(line) }));
  draw("reuse", offers, () => offers.map(lineButton));
}
