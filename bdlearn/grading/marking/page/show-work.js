// Show whose turn it is, their work, and the question.
import { desk, exerciseOf, exercisesOf, rowOf } from "./desk.js";
import { byId, draw, drawOptions, make, rendered, warning } from "./elements.js";
import { EVERYONE, waits } from "./lists.js";
import { currentNotice, place } from "./place.js";

function listTitle(list) {
  if (list.name === EVERYONE) {
    return list.title;
  }
  const left = list.items.filter(waits).length;
  return left > 0 ? `${list.title} (${left} left)` : `${list.title} ✓`;
}

function studentLabel(item, index) {
  const isHidden = desk.hideNames || desk.rowsAreHidden;
  return isHidden ? `Hidden name ${index + 1}` : rowOf(item).who;
}

export function showPlace() {
  const { items } = place.list;
  const done = items.filter((item) => !waits(item)).length;
  const position = items.indexOf(place.listed);
  drawOptions("lists", place.lists.map(listTitle), place.lists.indexOf(place.list));
  drawOptions("who", items.map(studentLabel), position);
  byId("bar").max = items.length;
  byId("bar").value = done;
  byId("progress").textContent = `${done} of ${items.length} done`;
  byId("place").textContent = `${position + 1} of ${items.length}`;
  byId("notice").textContent = currentNotice();
}

function answerParts(exercise, answer) {
  const parts = [];
  if (answer.doubt) {
    parts.push(warning(`In doubt. ${answer.doubt}`));
  }
  if (answer.points !== null) {
    const status = answer.status[0].toUpperCase() + answer.status.slice(1);
    const outcome = `${status}, ${answer.points} of ${exercise.most} by program`;
    parts.push(make("p", { className: "soft" }, outcome));
  }
  if (!exercise.written) {
    parts.push(rendered(answer.verdict));
  }
  if (answer.text) {
    parts.push(make("p", { className: "prose" }, answer.text));
  }
  parts.push(rendered(answer.html, "scrolls"));
  if (answer.code) {
    parts.push(make("pre", {}, answer.code));
  }
  return parts;
}

function notebookParts(row, work) {
  const facts = [row.sheet, work.status, work.file].filter((fact) => fact !== "");
  const parts = [make("p", { className: "soft" }, facts.join(" · "))];
  for (const note of work.notes) {
    parts.push(make("p", {}, note));
  }
  for (const exercise of exercisesOf(row)) {
    const answer = work.answers[exercise.id];
    if (answer) {
      parts.push(make("h3", {}, exercise.title), ...answerParts(exercise, answer));
    }
  }
  return parts;
}

function workParts(item, work) {
  if (!work) {
    return [];
  }
  if (work.failed) {
    return [warning("The answer cannot be shown just now.")];
  }
  const exercise = exerciseOf(item);
  if (exercise && work.answers[exercise.id]) {
    return answerParts(exercise, work.answers[exercise.id]);
  }
  return notebookParts(rowOf(item), work);
}

export function showWork() {
  const { item, work } = place;
  byId("sheet").className = `card edged ${waits(item) ? "recorded" : "passed"}`;
  draw("answer", [item, work, exercisesOf(rowOf(item))], () => workParts(item, work));
}

export function showQuestion() {
  const exercise = exerciseOf(place.item);
  byId("asked").hidden = !exercise;
  if (exercise) {
    const tag = exercise.written ? "p" : "pre";
    draw("prompt", exercise.prompt, () => [rendered(exercise.prompt)]);
    draw("model", [tag, exercise.model], () => [make(tag, {}, exercise.model)]);
  }
}
