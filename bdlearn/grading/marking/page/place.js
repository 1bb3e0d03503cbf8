// Where the instructor is, and the ways to move.
import { ask } from "./asking.js";
import { desk, exists, keyOf } from "./desk.js";
import { byId, redraw } from "./elements.js";
import { EVERYONE, makeLists, waits } from "./lists.js";

export const place = {
  lists: [],
  list: null,
  listed: "", // the student's item in that list
  item: "", // what is being marked: the same, unless another of their exercises was chosen
  work: null, // the student's answers, once they have come
  beforeEdits: null, // the mark to go back to on undo
  notice: null,
};
const trail = [];

function listNamed(name) {
  return place.lists.find((list) => list.name === name);
}

function studentIn(list, item) {
  return list?.items.find((other) => keyOf(other) === keyOf(item));
}

// The list must hold the student, or the page would show their answer under another's name.
function listFor(item, wanted) {
  if (studentIn(wanted, item)) {
    return wanted;
  }
  return place.lists.find((list) => list.items.includes(item)) ?? listNamed(EVERYONE);
}

function arrive(item, wantedList) {
  if (keyOf(item) !== keyOf(place.item)) {
    place.work = null;
  }
  place.list = listFor(item, wantedList);
  place.listed = studentIn(place.list, item);
  place.item = item;
  place.beforeEdits = null;
  place.notice = null;
  sessionStorage.setItem("place", JSON.stringify({ name: place.list.name, listed: place.listed }));
  byId("search").value = "";
  document.activeElement.blur();
  scrollTo(0, 0);
  redraw();
  fetchWork();
}

export function go(item, wantedList) {
  trail.push({ item: place.item, name: place.list.name });
  arrive(item, wantedList);
}

export function goBack() {
  const last = trail.pop();
  if (last && exists(last.item)) {
    arrive(last.item, listNamed(last.name));
  }
}

function neighbour(all, current, by) {
  return all.at((all.indexOf(current) + by) % all.length);
}

export function stepInList(by) {
  go(neighbour(place.list.items, place.listed, by), place.list);
}

export function openList(list) {
  go(list.items.find(waits) ?? list.items[0], list);
}

export function stepToList(by) {
  openList(neighbour(place.lists, place.list, by));
}

// All but `current`, starting after it and going round.
function following(all, current) {
  const at = all.indexOf(current);
  return [...all.slice(at + 1), ...all.slice(0, at)];
}

// It stops once between lists, or the next key would tick a line of a rubric that has not been read.
export function nextUnmarked() {
  const isNext = (item) => item !== place.item && waits(item);
  const inThisList = [...following(place.list.items, place.listed), place.listed].find(isNext);
  if (inThisList) {
    go(inThisList, place.list);
    return;
  }
  const nextList = following(place.lists, place.list).find((list) => list.items.some(isNext));
  const isDone = !waits(place.item);
  if (!nextList) {
    say(isDone ? "Everything is marked." : "This is the last one to mark.");
  } else if (currentNotice()) {
    go(nextList.items.find(isNext), nextList);
  } else if (isDone) {
    say("This list is done. Enter again for the next.");
  } else {
    say("The last one here. Enter again skips it.");
  }
}

function say(text) {
  place.notice = { text, waits: waits(place.item) };
  document.activeElement.blur();
  redraw();
}

// A notice lapses when the item is marked or unmarked.
export function currentNotice() {
  return place.notice?.waits === waits(place.item) ? place.notice.text : "";
}

// Stay at the same item if it is still there, as after a reload. Otherwise go to the first that waits.
export function renewLists() {
  const { name, listed } = JSON.parse(sessionStorage.getItem("place")) ?? {};
  place.lists = makeLists(name, listed);
  const list = listNamed(name);
  if (!list?.items.includes(listed)) {
    const items = place.lists.flatMap((each) => each.items);
    arrive(items.find(waits) ?? items[0]);
  } else if (!exists(place.item)) {
    arrive(listed, list);
  } else {
    place.list = list;
    fetchWork();
  }
}

export async function fetchWork() {
  const key = keyOf(place.item);
  const hide = desk.hideNames;
  const work = await ask("work", { key, hide }).catch(() => ({ failed: true }));
  const isStillWanted = key === keyOf(place.item) && hide === desk.hideNames;
  if (isStillWanted) {
    place.work = work;
    redraw();
  }
}
