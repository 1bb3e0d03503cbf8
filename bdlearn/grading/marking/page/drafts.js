// A change is a draft, kept in the browser's storage, until the server says that marks.csv has it.
//   mark: the points, comment and ticks to save
//   seen, work: the saved mark and the version of the notebook that the instructor had before them
//   confirm: whether the mark is for the answer as it is now
//   sent: a mark that went to the server with no reply
//   conflict, refused: why the server would not save it
import { savedMark, tickNames } from "./desk.js";
import { forget, store, stored, storedNames } from "./storage.js";

export const drafts = new Map(); // by item

// Each tab holds a lock for as long as it lives, which tells the others to leave its drafts alone.
const THIS_TAB = crypto.randomUUID();
navigator.locks.request(THIS_TAB, () => new Promise(() => {}));

export function keepDraft(item, draft) {
  drafts.set(item, draft);
  store(`draft ${THIS_TAB} ${item}`, JSON.stringify(draft));
}

export function dropDraft(item) {
  drafts.delete(item);
  forget(`draft ${THIS_TAB} ${item}`);
}

export async function adoptDraftsOfClosedTabs() {
  const locks = await navigator.locks.query();
  const livingTabs = [THIS_TAB, ...locks.held.map((lock) => lock.name)];
  for (const name of storedNames().filter((each) => each.startsWith("draft "))) {
    const [, tab, item] = name.match(/^draft (\S+) (.*)/);
    const draft = stored(name); // gone if another tab has just adopted it
    if (draft && !livingTabs.includes(tab) && !drafts.has(item)) {
      keepDraft(item, JSON.parse(draft));
      forget(name);
    }
  }
}

// It will not be saved until the instructor decides something.
export function isStuck(item) {
  const draft = drafts.get(item);
  return Boolean(draft?.conflict || draft?.refused);
}

export function stuckItems() {
  return [...drafts.keys()].filter(isStuck);
}

export function fieldsOf({ points, comment, ticks }) {
  return { points, comment, ticks };
}

export function shownMark(item) {
  const draft = drafts.get(item);
  return fieldsOf(draft ? draft.mark : savedMark(item));
}

export function tickedNames(item) {
  const ticks = shownMark(item).ticks.split(" ");
  return tickNames(item).filter((name) => ticks.includes(name));
}
