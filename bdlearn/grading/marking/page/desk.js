// The class and its marks, as the server last described them.
// An "item" is one thing to mark, written as the key of a row, a slash, and an exercise's id or TOTAL.

export const TOTAL = "total";
const NO_MARK = { points: "", comment: "", ticks: "", problem: "" };

export const desk = {
  rows: [],
  exercises: [],
  marks: {}, // by item
  revision: "", // of marks.csv and the class
  gradebook: "", // the revision that the gradebook has
  trouble: "", // why the gradebook is behind
  setAside: [],
  spreadsheet: false, // whether one has marks.csv open
  hideNames: false, // what the instructor wants
  rowsAreHidden: false, // what the rows were asked for with
  error: "", // why the last exchange with the server failed
};
let rowsByKey = new Map();

export function takeState(state, isHidden) {
  Object.assign(desk, state);
  desk.rowsAreHidden = isHidden;
  if (state.rows) {
    rowsByKey = new Map(state.rows.map((row) => [row.key, row]));
  }
}

export function itemOf(row, id) {
  return `${row.key}/${id}`;
}

export function keyOf(item) {
  return item.slice(0, item.indexOf("/"));
}

export function idOf(item) {
  return item.slice(item.indexOf("/") + 1);
}

export function isTotal(item) {
  return idOf(item) === TOTAL;
}

export function rowOf(item) {
  return rowsByKey.get(keyOf(item));
}

export function exercisesOf(row) {
  return desk.exercises.filter((exercise) => exercise.sheet === row.sheet);
}

export function exerciseOf(item) {
  return exercisesOf(rowOf(item)).find((exercise) => exercise.id === idOf(item));
}

// A later grading run may leave out a student, and the policy may drop an exercise.
export function exists(item) {
  if (!rowOf(item)) {
    return false;
  }
  return isTotal(item) || exerciseOf(item) !== undefined;
}

// It is null for the total of a file whose assignment is unknown.
export function mostPoints(item) {
  return isTotal(item) ? rowOf(item).most : exerciseOf(item).most;
}

// What marks.csv calls each tick box: the lines of a rubric or, for a total, the reasons to take a look.
export function tickNames(item) {
  if (isTotal(item)) {
    return rowOf(item).flags;
  }
  return exerciseOf(item).rubric.map((_, index) => `line${index + 1}`);
}

export function savedMark(item) {
  return desk.marks[item] ?? NO_MARK;
}

export function rounded(points) {
  return String(Number(points.toFixed(2)));
}
