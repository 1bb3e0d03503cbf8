// The lists that the instructor works through, and which of their items still wait.
import { TOTAL, desk, idOf, isTotal, itemOf, rowOf, savedMark } from "./desk.js";
import { drafts, isStuck, shownMark, tickedNames } from "./drafts.js";

export const EVERYONE = "everyone";
const SHUFFLES = 24; // places in a row's key from which enough of it is left to sort by

export function waits(item) {
  const hasProblem = savedMark(item).problem && !drafts.get(item)?.confirm;
  if (isStuck(item) || hasProblem) {
    return true;
  }
  const row = rowOf(item);
  if (shownMark(item).points || shownMark(itemOf(row, TOTAL)).points) {
    return false;
  }
  if (isTotal(item)) {
    return tickedNames(item).length < row.flags.length;
  }
  return row.waits.includes(idOf(item));
}

function hasPoints(row, id) {
  return savedMark(itemOf(row, id)).points !== "";
}

function planFor(exercise, index) {
  const { id, sheet } = exercise;
  const hasSeveralSheets = desk.rows.some((row) => row.sheet !== sheet);
  let title = exercise.title;
  if (hasSeveralSheets) {
    title = `${sheet}: ${title}`;
  }
  if (!exercise.written) {
    title = `Doubts and overrides: ${title}`;
  }
  const holds = (row) => row.sheet === sheet && (row.waits.includes(id) || hasPoints(row, id));
  return { name: `${sheet} ${id}`, title, id, holds, shuffle: (index + 1) % SHUFFLES };
}

function plans() {
  const written = desk.exercises.filter((exercise) => exercise.written);
  const others = desk.exercises.filter((exercise) => !exercise.written);
  const needsALook = (row) => row.flags.length > 0 || hasPoints(row, TOTAL);
  return [
    ...[...written, ...others].map(planFor),
    { name: "flagged", title: "Needs a look", id: TOTAL, holds: needsALook, shuffle: 0 },
    { name: EVERYONE, title: "Every student", id: TOTAL, holds: () => true, shuffle: 0 },
  ];
}

// The item in view stays in its list. Were the page to move on by itself, the next key would mark another.
export function makeLists(openName, openItem) {
  const lists = [];
  for (const { name, title, id, holds, shuffle } of plans()) {
    const isInView = (row) => name === openName && itemOf(row, id) === openItem;
    const rows = desk.rows.filter((row) => holds(row) || isInView(row));
    if (desk.rowsAreHidden) {
      // Keys are random. With an order for each question, one recognised answer gives away no other.
      rows.sort((one, other) => one.key.slice(shuffle).localeCompare(other.key.slice(shuffle)));
    }
    if (rows.length > 0) {
      lists.push({ name, title, items: rows.map((row) => itemOf(row, id)) });
    }
  }
  return lists;
}
