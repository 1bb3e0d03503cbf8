// The marking page. Only HTML from the Markdown renderer is put in as HTML; all else is put in as text.
import { ask, change, desk, drafts, given, resolve, rowOf, saved, shown, store, stored, sync } from "./saving.js";

const $ = (id) => document.getElementById(id);
const TOTAL = "total";
let queues = [], queue, listed; // `listed` is the place in the queue, and `item` what is being marked
let item, work, onArrival, notice = "";
const trail = [], drawn = new Map(), phrases = new Map();

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}
const button = (text, onclick, key) => make("button", { onclick }, text, key && " ", key && make("kbd", {}, key));
const warning = (...parts) => make("p", { className: "warning" }, ...parts);
// Redrawing only what has changed keeps the focus, and any selected text, where it is.
function draw(id, inputs, children) {
  const now = JSON.stringify(inputs);
  if (drawn.get(id) !== now) $(id).replaceChildren(...children().filter(Boolean));
  drawn.set(id, now);
}

const idOf = (item) => item.slice(item.indexOf("/") + 1);
const exercisesOf = (row) => desk.exercises.filter((each) => each.sheet === row.sheet);
const exerciseOf = (item) => exercisesOf(rowOf(item)).find((each) => each.id === idOf(item));
const ticksOf = (item) => (idOf(item) === TOTAL ? rowOf(item).flags : exerciseOf(item).rubric.map((_, n) => `line${n + 1}`));
const ticked = (item) => ticksOf(item).filter((name) => shown(item).ticks.split(" ").includes(name));
const isStuck = (item) => drafts.get(item)?.conflict || drafts.get(item)?.refused;
const exists = (item) => item && rowOf(item) && (idOf(item) === TOTAL || exerciseOf(item));
const rounded = (points) => String(Number(points.toFixed(2)));

function waits(item) {
  if (isStuck(item) || (saved(item).problem && !drafts.get(item)?.confirm)) return true;
  const row = rowOf(item);
  if (shown(item).points || shown(`${row.key}/${TOTAL}`).points) return false;
  return idOf(item) === TOTAL ? ticked(item).length < row.flags.length : row.waits.includes(idOf(item));
}

function makeQueues() {
  const several = new Set(desk.rows.map((row) => row.sheet)).size > 1;
  const list = (name, title, id, belongs, shuffle) => {
    const items = desk.rows.filter((row) => belongs(row, saved(`${row.key}/${id}`).points)).map((row) => `${row.key}/${id}`);
    // Keys are random, so each question gets an order of its own, and one recognised answer gives away no other.
    if (desk.hidden) items.sort((a, b) => (a.slice(shuffle % 24) < b.slice(shuffle % 24) ? -1 : 1));
    return { name, title, items };
  };
  queues = [
    ...desk.exercises.toSorted((a, b) => b.written - a.written).map(({ id, sheet, title, written }, n) =>
      list(`${sheet} ${id}`, `${written ? "" : "Doubts and overrides: "}${several ? `${sheet}: ` : ""}${title}`, id,
        (row, points) => row.sheet === sheet && (row.waits.includes(id) || points), n + 1)),
    list("flagged", "Needs a look", TOTAL, (row, points) => row.flags.length || points, 0),
    list("everyone", "Every student", TOTAL, () => true, 0),
  ].filter((each) => each.items.length);
  const [name, place] = queue ? [queue.name, listed] : JSON.parse(sessionStorage.getItem("place")) ?? [];
  const found = queues.find((each) => each.name === name && each.items.includes(place));
  if (found && exists(item)) queue = found;
  else go(found ? place : (queues.flatMap((each) => each.items).find(waits) ?? queues[0].items[0]), found);
}

function go(target, into, isBack) {
  if (item && !isBack) trail.push([item, queue.name]);
  into ??= [queue, ...queues].find((each) => queues.includes(each) && each.items.includes(target));
  if (into?.items.includes(target)) [queue, listed] = [into, target];
  sessionStorage.setItem("place", JSON.stringify([queue.name, listed]));
  if (item?.split("/")[0] !== rowOf(target).key) work = null;
  [item, onArrival, notice, $("search").value] = [target, shown(target), "", ""];
  document.activeElement.blur();
  scrollTo(0, 0);
  render();
  fetchWork();
}

async function fetchWork() {
  const key = rowOf(item).key, hide = desk.hide;
  const reply = await ask("work", { key, hide }).catch((failure) => ({ failure: failure.message }));
  if (key !== rowOf(item)?.key || hide !== desk.hide) return;
  work = reply;
  render();
}

function nextUnmarked() {
  if (document.activeElement === $("points") && !/^\s*(\d+[.,]?\d*|[.,]\d+)?\s*$/.test($("points").value)) return;
  if (parseFloat(shown(item).points.replace(",", ".")) > ((exerciseOf(item) ?? rowOf(item)).most ?? Infinity)) return;
  const at = queue.items.indexOf(listed), first = queues.indexOf(queue);
  const own = { ...queue, items: [...queue.items.slice(at + 1), ...queue.items.slice(0, at + 1)] };
  for (const each of [own, ...queues.slice(first + 1), ...queues.slice(0, first)]) {
    const target = each.items.find((other) => other !== item && waits(other));
    // It stops between lists, or the next key would tick a line of a rubric that has not been read.
    if (target && (each === own || $("notice").textContent)) return go(target, each === own ? queue : each);
    if (target) return say(waits(item) ? "The last one here. Enter again skips it." : "This list is done. Enter again for the next.");
  }
  say(waits(item) ? "This is the last one to mark." : "Everything is marked.");
}

function say(text) {
  notice = { text, waits: waits(item) };
  document.activeElement.blur();
  render();
}

function setTicks(names) {
  const share = names.length / ticksOf(item).length, most = exerciseOf(item)?.most;
  const points = share === 1 ? String(most) : names.length ? rounded(most * share) : "";
  change(item, { ticks: names.join(" "), ...(idOf(item) !== TOTAL && { points }) }, idOf(item) !== TOTAL);
}
const toggle = (name) => setTicks(ticksOf(item).filter((each) => ticked(item).includes(each) !== (each === name)));

// Every line of a comment on this question can be reused. A line keeps its number as others are added.
function reusable() {
  const counts = new Map(), id = idOf(item);
  for (const other of desk.rows.map((row) => `${row.key}/${id}`).filter((other) => other !== item)) {
    for (const line of shown(other).comment.split("\n").map((text) => text.trim()).filter(Boolean)) counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  const known = phrases.get(id) ?? [], own = shown(item).comment.split("\n");
  const all = new Set([...known.filter((line) => counts.has(line) || own.includes(line)), ...[...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a))]);
  phrases.set(id, [...all]);
  return [...all].filter((line) => line.toLowerCase().includes($("search").value.toLowerCase())).slice(0, 9);
}

function reuse(line) {
  if (!line) return;
  const lines = shown(item).comment.split("\n").filter(Boolean);
  $("search").value = "";
  $("search").blur();
  change(item, { comment: (lines.includes(line) ? lines.filter((each) => each !== line) : [...lines, line]).join("\n") }, false);
}

function answerView(exercise, answer) {
  const outcome = exercise.written && answer.points === null ? "" : `${answer.status}, ${answer.points} of ${exercise.most} by program`;
  return [
    answer.doubt && warning(`In doubt. ${answer.doubt}`),
    outcome && make("p", { className: "soft" }, outcome[0].toUpperCase() + outcome.slice(1)),
    !exercise.written && make("div", { innerHTML: answer.verdict }),
    answer.text && make("p", { className: "prose" }, answer.text),
    make("div", { className: "scrolls", innerHTML: answer.html }),
    answer.code && make("pre", {}, answer.code),
  ];
}

function workView(row, exercise) {
  if (!work) return [];
  if (work.failure) return [warning("The answer cannot be shown just now.")];
  if (work.answers[exercise?.id]) return answerView(exercise, work.answers[exercise.id]);
  const answered = exercisesOf(row).filter((each) => work.answers[each.id]);
  return [
    make("p", { className: "soft" }, [row.sheet, work.status, work.file].filter(Boolean).join(" · ")),
    ...work.notes.map((note) => make("p", {}, note)),
    ...answered.flatMap((each) => [make("h3", {}, each.title), ...answerView(each, work.answers[each.id])]),
  ];
}

function problemView(draft, mark) {
  const theirs = `${mark.points ? `${mark.points} points` : "no points"}${mark.comment ? ` and “${mark.comment}”` : ""}`;
  if (draft?.conflict) {
    const cause = draft.conflict === "work" ? "This notebook was graded again meanwhile." : "This mark was changed meanwhile, by hand or in another tab.";
    return warning(`Not saved. ${cause} marks.csv has ${theirs}.`, button("Save mine", keys.y, "y"), button("Keep that", keys.n, "n"));
  }
  if (draft?.refused) return warning(`Not saved. ${draft.refused}`, button("Discard", keys.n, "n"));
  if (mark.problem !== "changed") return mark.problem && warning(mark.problem.replace("Delete one.", "Type the right one."));
  return warning("The answer or the exercise has changed since this mark.", button("Confirm it", keys.y, "y"));
}

function renderStatus() {
  const stuck = [...drafts.keys()].filter(isStuck), isFailing = drafts.size && (desk.error || stuck.length);
  const gradebook = desk.error ? "" : desk.gradebook === desk.revision ? " · gradebook up to date" : " · gradebook to follow";
  const status = isFailing ? `${drafts.size} ${drafts.size > 1 ? "changes" : "change"} NOT saved` : drafts.size ? "Saving…" : `✓ Saved${gradebook}`;
  draw("saved", status, () => [status]);
  $("saved").className = `state ${isFailing ? "failed" : drafts.size ? "blank" : "passed"}`;
  const emptied = [...given.keys()].filter((each) => exists(each) && given.get(each).points && !shown(each).points && !drafts.has(each));
  const elsewhere = desk.byKey && stuck.find((each) => each !== item);
  draw("alerts", [desk.error, drafts.size > 0, desk.trouble, desk.spreadsheet, desk.setAside, emptied, elsewhere], () => [
    desk.error ? warning(desk.error, drafts.size && " Your changes wait here, and are tried again every few seconds.") : desk.trouble && warning(`The gradebook is behind the marks. ${desk.trouble}`),
    desk.spreadsheet && warning("marks.csv is open in a spreadsheet. Reopen it there before you save it, or it will replace the marks given here since."),
    desk.setAside?.length && warning(`You had edited a file that bdlearn writes. Your version is now ${desk.setAside.join(", ")}.`),
    emptied.length && warning(`marks.csv no longer has ${emptied.length} of the marks given in this tab. An older copy may have been saved over it.`,
      button("Put them back", () => emptied.forEach((each) => change(each, { ...given.get(each), comment: shown(each).comment || given.get(each).comment }, true))),
      button("Leave it", () => (given.clear(), render()))),
    elsewhere && (exists(elsewhere) ? warning("A change to another answer is not saved.", button("Show it", () => go(elsewhere)))
      : warning(`Not saved: ${Object.values(shown(elsewhere)).join(" ")}. ${drafts.get(elsewhere).refused}`, button("Discard", () => resolve(elsewhere, false)))),
  ]);
}

function render() {
  renderStatus();
  if (!item) return;
  const row = rowOf(item), exercise = exerciseOf(item);
  const left = queues.map((each) => each.items.filter(waits).length), done = queue.items.length - left[queues.indexOf(queue)];
  const titles = queues.map((each, n) => `${each.title}${each.name === "everyone" ? "" : left[n] ? ` (${left[n]} left)` : " ✓"}`);
  draw("queues", titles, () => titles.map((title) => new Option(title)));
  $("queues").selectedIndex = queues.indexOf(queue);
  Object.assign($("bar"), { max: queue.items.length, value: done });
  $("progress").textContent = `${done} of ${queue.items.length} done`;
  $("notice").textContent = notice.waits === waits(item) ? notice.text : "";
  const people = queue.items.map((each, n) => (!desk.hide && rowOf(each).who) || `Hidden name ${n + 1}`);
  draw("who", people, () => people.map((who) => new Option(who)));
  $("who").selectedIndex = queue.items.indexOf(listed);
  $("place").textContent = `${queue.items.indexOf(listed) + 1} of ${queue.items.length}`;
  $("sheet").className = `card edged ${waits(item) ? "recorded" : "passed"}`;
  draw("answer", [item, work], () => workView(row, exercise));
  $("asked").hidden = !exercise;
  draw("prompt", exercise?.prompt ?? "", () => [make("div", { innerHTML: exercise?.prompt ?? "" })]);
  draw("model", exercise?.model ?? "", () => [make(exercise?.written ? "p" : "pre", {}, exercise?.model)]);
  for (const link of document.querySelectorAll("main a")) link.target = "_blank";
  renderForm(row, exercise);
  document.querySelector("main").hidden = false;
}

function renderForm(row, exercise) {
  const mark = shown(item), all = exercisesOf(row).filter((each) => row.graded || each === exercise);
  draw("exercise", all.map((each) => [each.id, each.title]), () => [...all.map((each) => new Option(each.title, each.id)), new Option("The total", TOTAL)]);
  $("exercise").value = idOf(item);
  draw("problem", [item, isStuck(item), saved(item)], () => [problemView(drafts.get(item), saved(item))]);
  const soFar = all.reduce((sum, each) => sum + Number(saved(`${row.key}/${each.id}`).points || work?.answers?.[each.id]?.points || 0), 0);
  $("hint").textContent = exercise ? (shown(`${row.key}/${TOTAL}`).points ? "This student has a total, which overrules this mark." : "")
    : `${row.flags.length ? "Tick each reason that you have looked into. " : ""}Points here replace the whole grade${work?.status === "graded" ? `, now ${rounded(soFar)} before any late penalty or adjustment` : ""}.`;
  const labels = exercise ? exercise.rubric.map((innerHTML) => ({ innerHTML })) : (work?.flags ?? []).map((textContent) => ({ textContent }));
  draw("ticks", labels, () => labels.map((label, n) => make("label", {}, n < 9 && make("kbd", {}, `${n + 1}`),
    make("input", { type: "checkbox", onchange: () => toggle(ticksOf(item)[n]) }), make("div", label))));
  $("ticks").querySelectorAll("input").forEach((box, n) => (box.checked = ticked(item).includes(ticksOf(item)[n])));
  $("most").textContent = (exercise ?? row).most === null ? "" : `of ${(exercise ?? row).most}`;
  for (const each of document.querySelectorAll("[data-key='0'], [data-key=f]")) each.hidden = !exercise;
  // The file has `1` for `1.` and no space at a comment's end, which must not undo what is being typed.
  const tidy = { points: (text) => text.trim() && String(Number(text.replace(",", "."))), comment: (text) => text.trim().normalize() };
  for (const name in tidy) {
    const isTyping = document.activeElement === $(name) && tidy[name]($(name).value) === mark[name];
    if (!isTyping && $(name).value !== mark[name]) $(name).value = mark[name];
  }
  const lines = reusable(), used = lines.map((line) => mark.comment.split("\n").includes(line));
  draw("reuse", [lines, used], () => lines.map((line, n) =>
    make("button", { ariaPressed: used[n], onclick: () => reuse(line) }, make("kbd", {}, `r ${n + 1}`), ` ${line}`)));
}

const step = (by) => go(queue.items.at((queue.items.indexOf(listed) + by) % queue.items.length), queue);
const open = (next) => go(next.items.find(waits) ?? next.items[0], next);
const keys = {
  Enter: nextUnmarked,
  j: () => step(1), ArrowRight: () => step(1), k: () => step(-1), ArrowLeft: () => step(-1),
  ">": () => open(queues[(queues.indexOf(queue) + 1) % queues.length]), "<": () => open(queues.at(queues.indexOf(queue) - 1)),
  s: () => $("who").focus(),
  b() {
    const [last, name] = trail.pop() ?? [];
    if (exists(last)) go(last, queues.find((each) => each.name === name), true);
  },
  u: () => change(item, onArrival, false),
  0: () => exerciseOf(item) && change(item, { points: "0", ticks: "" }, true),
  f: () => (exerciseOf(item) ? change(item, { points: String(exerciseOf(item).most), ticks: ticksOf(item).join(" ") }, true) : setTicks(ticksOf(item))),
  p: () => ($("points").focus(), $("points").select()),
  c: () => ($("comment").focus(), $("comment").setSelectionRange(1e5, 1e5)),
  r: () => $("search").focus(),
  e: () => $("exercise").focus(),
  m: () => ($("more").open = !$("more").open),
  h: () => $("hide").click(),
  y: () => (drafts.get(item)?.conflict ? resolve(item, true) : saved(item).problem === "changed" && change(item, {}, true)),
  n: () => isStuck(item) && resolve(item, false),
};

function actionFor({ key, target, shiftKey }) {
  const digit = /^[1-9]$/.test(key) && Number(key);
  if (key === "Escape" || (key === "Enter" && target.matches("select"))) return () => target.blur();
  if (target === $("search")) return (digit || key === "Enter") && (() => reuse(reusable()[(digit || 1) - 1]));
  if (target.matches("#points, #comment")) return key === "Enter" && !shiftKey && nextUnmarked;
  if (target.matches("select") || (key === "Enter" && target.matches("button, summary, a"))) return null;
  if (digit) return ticksOf(item)[digit - 1] && (() => toggle(ticksOf(item)[digit - 1]));
  return keys[shiftKey || key.length > 1 ? key : key.toLowerCase()]; // whatever Caps Lock says
}

addEventListener("keydown", (event) => {
  if (!item || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // With no rubric to tick, a digit starts the points.
  if (/^[\d.]$/.test(event.key) && event.target === document.body && exerciseOf(item) && !ticksOf(item).length) keys.p();
  else if (actionFor(event)) event.preventDefault(), actionFor(event)();
  // Someone who forgets `c` is writing a sentence, whose letters must not act as keys.
  else if (/^\p{L}$/u.test(event.key) && !event.target.matches("select, textarea, #points, #search")) keys.c();
});
// After a click, Enter must mean "next" and not press the same button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
addEventListener("beforeunload", (event) => drafts.size && (desk.error || [...drafts.keys()].some(isStuck)) && event.preventDefault());
for (const each of document.querySelectorAll("[data-key]")) each.onclick = keys[each.dataset.key];
$("points").oninput = () => change(item, { points: $("points").value }, true, 300);
$("comment").oninput = () => change(item, { comment: $("comment").value }, false, 300);
$("search").oninput = render;
const choices = {
  queues: (list) => open(queues[list.selectedIndex]),
  who: (list) => go(queue.items[list.selectedIndex], queue),
  exercise: (list) => go(`${rowOf(item).key}/${list.value}`, queue),
};
for (const id in choices) $(id).onchange = () => (choices[id]($(id)), usedKeys && $(id).focus());
let usedKeys = false; // arrows move through a list one choice at a time, so it keeps the focus
for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (usedKeys = kind === "keydown"), true);
$("hide").onchange = () => {
  store("hide", (desk.hide = $("hide").checked) ? "yes" : "");
  work = null;
  render();
  sync();
};

if (location.search === "?hide-names") store("hide", "yes");
$("hide").checked = desk.hide = Boolean(stored("hide"));
desk.onChange = (isNew) => {
  if (isNew) makeQueues();
  if (item && (isNew || (work?.failure && !desk.error))) fetchWork();
  render();
};
sync();
