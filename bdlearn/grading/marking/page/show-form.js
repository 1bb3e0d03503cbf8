// Show the mark that is being given: its ticks, points and comment, and anything amiss with it.
import { TOTAL, exerciseOf, exercisesOf, idOf, isTotal, itemOf, rowOf } from "./desk.js";
import { mostPoints, rounded, savedMark, tickNames } from "./desk.js";
import { drafts, shownMark, tickedNames } from "./drafts.js";
import { answerNo, answerYes, toggleTick } from "./editing.js";
import { button, byId, draw, keyCap, make, rendered, warning } from "./elements.js";
import { place } from "./place.js";

const CONFLICTS = {
  work: "This notebook was graded again meanwhile.",
  mark: "This mark was changed meanwhile, by hand or in another tab.",
};

function showChoiceOfExercise(item) {
  const row = rowOf(item);
  const exercises = exercisesOf(row).filter((exercise) => row.graded || exercise.id === idOf(item));
  const choices = exercises.map(({ id, title }) => ({ id, title }));
  choices.push({ id: TOTAL, title: "The total" });
  draw("exercise", choices, () => choices.map(({ id, title }) => new Option(title, id)));
  byId("exercise").value = idOf(item);
}

function inWords(mark) {
  const points = `${mark.points || "no"} points`;
  return mark.comment ? `${points} and “${mark.comment}”` : points;
}

function problemParts(conflict, refused, mark) {
  if (conflict) {
    const text = `Not saved. ${CONFLICTS[conflict]} marks.csv has ${inWords(mark)}.`;
    return [warning(text, button("Save mine", answerYes, "y"), button("Keep that", answerNo, "n"))];
  }
  if (refused) {
    return [warning(`Not saved. ${refused}`, button("Discard", answerNo, "n"))];
  }
  if (mark.problem === "changed") {
    const text = "The answer or the exercise has changed since this mark.";
    return [warning(text, button("Confirm it", answerYes, "y"))];
  }
  if (mark.problem) {
    return [warning(mark.problem.replace("Delete one.", "Type the right one."))];
  }
  return [];
}

function showProblem(item) {
  const { conflict, refused } = drafts.get(item) ?? {};
  const mark = savedMark(item);
  draw("problem", [conflict, refused, mark], () => problemParts(conflict, refused, mark));
}

// As in the gradebook, a mark that is out of range, or that two rows dispute, does not count.
function pointsSoFar(row, work) {
  let sum = 0;
  for (const { id } of exercisesOf(row)) {
    const { points, problem } = savedMark(itemOf(row, id));
    if (points !== "" && ["", "changed"].includes(problem)) {
      sum += Number(points);
    } else {
      sum += work.answers[id]?.points ?? 0;
    }
  }
  return rounded(sum);
}

function hintFor(item, work) {
  const row = rowOf(item);
  if (!isTotal(item)) {
    const hasTotal = shownMark(itemOf(row, TOTAL)).points !== "";
    return hasTotal ? "This student has a total, which overrules this mark." : "";
  }
  let hint = "Points here replace the whole grade";
  if (work?.status === "graded") {
    hint += `, now ${pointsSoFar(row, work)} before any late penalty or adjustment`;
  }
  if (row.flags.length > 0) {
    hint = `Tick each reason that you have looked into. ${hint}`;
  }
  return `${hint}.`;
}

function tickBox(text, index) {
  const box = make("input", { type: "checkbox", onchange: () => toggleTick(index) });
  const label = make("label", {}, box, text);
  if (index < 9) {
    label.prepend(keyCap(index + 1));
  }
  return label;
}

function showTicks(item, work) {
  if (isTotal(item)) {
    const flags = work?.flags ?? [];
    draw("ticks", { flags }, () => flags.map((flag, index) => tickBox(make("div", {}, flag), index)));
  } else {
    const { rubric } = exerciseOf(item);
    draw("ticks", { rubric }, () => rubric.map((line, index) => tickBox(rendered(line), index)));
  }
  const names = tickNames(item);
  const ticked = tickedNames(item);
  for (const [index, box] of byId("ticks").querySelectorAll("input").entries()) {
    box.checked = ticked.includes(names[index]);
  }
}

function pointsAsSaved(typed) {
  if (typed.trim() === "") {
    return "";
  }
  return String(Number(typed.replace(",", ".")));
}

function commentAsSaved(typed) {
  return typed.trim().normalize();
}

// The file has `1` for `1.` and no space at a comment's end, which must not undo what is being typed.
function showInBox(box, text, asSaved) {
  const isBeingTyped = document.activeElement === box && asSaved(box.value) === text;
  if (!isBeingTyped && box.value !== text) {
    box.value = text;
  }
}

export function showForm() {
  const { item, work } = place;
  const most = mostPoints(item);
  const mark = shownMark(item);
  showChoiceOfExercise(item);
  showProblem(item);
  showTicks(item, work);
  showInBox(byId("points"), mark.points, pointsAsSaved);
  showInBox(byId("comment"), mark.comment, commentAsSaved);
  byId("hint").textContent = hintFor(item, work);
  byId("most").textContent = most === null ? "" : `of ${most}`;
  byId("zero").hidden = isTotal(item);
  byId("full").hidden = isTotal(item);
}
