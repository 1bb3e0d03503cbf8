// Send the drafts to the server, and fetch whatever has changed there.
import { ask } from "./asking.js";
import { desk, rowOf, savedMark, takeState } from "./desk.js";
import { adoptDraftsOfClosedTabs, drafts, dropDraft, fieldsOf, isStuck, keepDraft } from "./drafts.js";
import { redraw } from "./elements.js";

const REST = 1500; // milliseconds between looks at the server

// What this tab has saved, and for which work, in case an older copy of the file replaces it.
export const given = new Map();

let timer;
let isSyncing = false;
let isWantedAgain = false;

export function change(item, changes, { confirm = false, delay = 0, work = rowOf(item).work } = {}) {
  const seen = fieldsOf(savedMark(item));
  const draft = drafts.get(item) ?? { mark: seen, seen, work, confirm };
  draft.mark = { ...draft.mark, ...changes };
  draft.confirm ||= confirm;
  draft.refused = "";
  keepDraft(item, draft);
  redraw();
  syncAfter(delay);
}

export function saveOverConflict(item) {
  const asItIsNow = { seen: fieldsOf(savedMark(item)), work: rowOf(item).work, conflict: "" };
  keepDraft(item, { ...drafts.get(item), ...asItIsNow });
  redraw();
  sync();
}

export function discard(item) {
  dropDraft(item);
  redraw();
  sync();
}

// A save whose reply was lost may have been written all the same, and is no conflict.
function isOwnSave(sent, inFile) {
  if (!sent) {
    return false;
  }
  const hasSameComment = sent.comment.trim() === inFile.comment;
  return hasSameComment && sent.points === inFile.points && sent.ticks === inFile.ticks;
}

async function send(item, draft) {
  const { mark, seen, work, confirm, sent } = draft;
  draft.sent ??= mark;
  keepDraft(item, draft);

  const reply = await ask("give", { item, mark, seen, work, confirm });
  if (reply.mark) {
    desk.marks[item] = reply.mark;
  }
  if (drafts.get(item) !== draft) {
    return; // the instructor discarded it meanwhile
  }

  const isSaved = Boolean(reply.to);
  const isEditedSince = draft.mark !== mark;
  draft.sent = null;
  if (isSaved || (reply.conflict === "mark" && isOwnSave(sent, reply.mark))) {
    draft.seen = fieldsOf(reply.mark);
  } else if (reply.conflict) {
    draft.conflict = reply.conflict;
  } else if (!isEditedSince) {
    draft.refused = reply.refused;
  }
  if (isSaved && !isEditedSince) {
    dropDraft(item);
  } else {
    keepDraft(item, draft);
  }

  if (isSaved) {
    given.set(item, { mark: fieldsOf(reply.mark), work });
    if (reply.from === desk.revision) {
      desk.revision = reply.to; // nothing else has changed, so the class need not be fetched again
    }
  }
}

async function sendDrafts() {
  await adoptDraftsOfClosedTabs();
  for (const [item, draft] of drafts) {
    if (!isStuck(item)) {
      await send(item, draft);
    }
  }
}

async function fetchState() {
  const hide = desk.hideNames;
  const known = hide === desk.rowsAreHidden ? desk.revision : "";
  const state = await ask("state", { known, hide });
  takeState(state, hide);
  if (state.rows) {
    dispatchEvent(new Event("newrows"));
  }
}

function syncAfter(delay) {
  clearTimeout(timer);
  timer = setTimeout(sync, delay);
}

// One request at a time, so that an older reply never replaces a newer one.
export async function sync() {
  if (isSyncing) {
    isWantedAgain = true;
    return;
  }
  isSyncing = true;
  const errors = [];
  await sendDrafts().catch((error) => errors.push(error.message));
  await fetchState().catch((error) => errors.push(error.message));
  desk.error = errors[0] ?? "";
  syncAfter(isWantedAgain ? 0 : REST);
  isSyncing = false;
  isWantedAgain = false;
  redraw();
  dispatchEvent(new Event("synced"));
}
