// A change is a draft, kept in the browser's storage, until the server says that marks.csv has it.
const folder = document.documentElement.dataset.folder;
const tab = crypto.randomUUID();
const BLANK = { points: "", comment: "", ticks: "", problem: "" };
const NO_SERVER = `bdlearn mark is not answering. Start it again with --port ${location.port}, and open its new address in this browser.`;

export const stored = (name) => localStorage.getItem(`${folder} ${name}`);
export const store = (name, text) => localStorage.setItem(`${folder} ${name}`, text);
export const drafts = new Map();
export const given = new Map(); // what this tab has saved, in case an older copy of the file replaces it
export const desk = { rows: [], exercises: [], marks: {}, revision: "", hide: false, error: "", onChange() {} };

const fields = ({ points, comment, ticks }) => ({ points, comment, ticks });
const same = (one, other) => JSON.stringify(fields(one)) === JSON.stringify(fields(other));
export const saved = (item) => desk.marks[item] ?? BLANK;
export const shown = (item) => fields(drafts.get(item)?.mark ?? saved(item));
export const rowOf = (item) => desk.byKey.get(item.split("/")[0]);

store("token", location.pathname); // a tab left from before a restart picks it up
navigator.locks.request(tab, () => new Promise(() => {})); // held while this tab lives

export async function ask(action, body) {
  let response;
  try {
    const signal = AbortSignal.timeout(30_000);
    response = await fetch(stored("token") + action, { method: "POST", body: JSON.stringify(body), signal });
  } catch {
    throw new Error(NO_SERVER);
  }
  if (response.status === 403) throw new Error("bdlearn mark was restarted. Open its new address in this browser: what you have typed is kept.");
  history.replaceState(null, "", stored("token") + location.hash);
  const reply = await response.json();
  if (reply.error) throw new Error(reply.error.replace(/ and run again| Run again\./, "")); // the page tries again by itself
  return reply;
}

function keep(item, draft) {
  draft ? drafts.set(item, draft) : drafts.delete(item);
  const name = `${folder} draft ${tab} ${item}`;
  draft ? localStorage.setItem(name, JSON.stringify(draft)) : localStorage.removeItem(name);
}

export function change(item, changes, confirm, delay = 0) {
  const draft = drafts.get(item) ?? { seen: fields(saved(item)), work: rowOf(item).work, confirm };
  keep(item, Object.assign(draft, { mark: { ...shown(item), ...changes }, confirm: draft.confirm || confirm, refused: "" }));
  desk.onChange();
  clearTimeout(timer);
  timer = setTimeout(sync, delay);
}

export function resolve(item, keepMine) {
  const draft = drafts.get(item);
  keep(item, keepMine && { ...draft, seen: fields(saved(item)), work: rowOf(item).work, conflict: "" });
  desk.onChange();
  sync();
}

async function adoptDraftsOfClosedTabs() {
  const living = (await navigator.locks.query()).held.map((lock) => lock.name);
  for (const name of Object.keys(localStorage).filter((name) => name.startsWith(`${folder} draft `))) {
    const [, owner, item] = name.match(/ draft (\S+) (.*)/);
    if (owner === tab || living.includes(owner) || drafts.has(item) || !localStorage[name]) continue;
    keep(item, JSON.parse(localStorage[name]));
    localStorage.removeItem(name);
  }
}

async function send(item, draft) {
  const { mark, seen, work, confirm, sent } = draft;
  keep(item, Object.assign(draft, { sent: sent ?? mark }));
  const reply = await ask("give", { item, mark, seen, work, confirm });
  if (reply.mark) desk.marks[item] = reply.mark;
  if (drafts.get(item) !== draft) return;
  // A save whose reply was lost may have been written all the same, and is no conflict.
  const isOwn = reply.conflict === "mark" && sent && same({ ...sent, comment: sent.comment.trim() }, reply.mark);
  if (reply.to || isOwn) draft.seen = fields(reply.mark);
  else Object.assign(draft, { conflict: reply.conflict, refused: draft.mark === mark ? reply.refused : "" });
  keep(item, reply.to && draft.mark === mark ? null : Object.assign(draft, { sent: null }));
  if (reply.to) given.set(item, fields(reply.mark));
  if (reply.from === desk.revision) desk.revision = reply.to;
}

// One request at a time, so that an older reply never replaces a newer one.
let timer, busy = false, again = false;
export async function sync() {
  again = busy;
  if (busy) return;
  busy = true;
  let error = "", isNew = false;
  const report = (failure) => (error ||= failure.message);
  try {
    await adoptDraftsOfClosedTabs();
    for (const [item, draft] of drafts) if (!draft.conflict && !draft.refused && !error) await send(item, draft).catch(report);
    const hide = desk.hide;
    const reply = await ask("state", { known: hide === desk.hidden ? desk.revision : "", hide });
    Object.assign(desk, reply, { hidden: hide });
    isNew = Boolean(reply.rows);
    if (isNew) desk.byKey = new Map(reply.rows.map((row) => [row.key, row]));
  } catch (failure) {
    report(failure);
  }
  desk.error = error;
  clearTimeout(timer);
  timer = setTimeout(sync, again ? 0 : 1500);
  busy = again = false;
  desk.onChange(isNew);
}
