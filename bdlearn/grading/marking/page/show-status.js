// Show whether every change is saved, and warn of whatever puts marks at risk.
import { desk, exists } from "./desk.js";
import { drafts, shownMark, stuckItems } from "./drafts.js";
import { button, byId, draw, redraw, warning } from "./elements.js";
import { go, place } from "./place.js";
import { change, discard, given } from "./saving.js";

const IN_A_SPREADSHEET =
  "marks.csv is open in a spreadsheet. Reopen it there before you save it, " +
  "or it will replace the marks given here since.";

export function isFailingToSave() {
  return drafts.size > 0 && (desk.error !== "" || stuckItems().length > 0);
}

function savingStatus() {
  if (isFailingToSave()) {
    const changes = drafts.size === 1 ? "1 change" : `${drafts.size} changes`;
    return { text: `${changes} NOT saved`, look: "failed" };
  }
  if (drafts.size > 0) {
    return { text: "Saving…", look: "blank" };
  }
  if (desk.error) {
    return { text: "✓ Saved", look: "passed" };
  }
  const gradebook = desk.gradebook === desk.revision ? "up to date" : "to follow";
  return { text: `✓ Saved · gradebook ${gradebook}`, look: "passed" };
}

function sentencesOfWarning() {
  const sentences = [];
  if (desk.error && drafts.size > 0) {
    sentences.push(`${desk.error} Your changes wait here, and are tried again every few seconds.`);
  } else if (desk.error) {
    sentences.push(desk.error);
  } else if (desk.trouble) {
    sentences.push(`The gradebook is behind the marks. ${desk.trouble}`);
  }
  if (desk.spreadsheet) {
    sentences.push(IN_A_SPREADSHEET);
  }
  if (desk.setAside.length > 0) {
    const names = desk.setAside.join(", ");
    sentences.push(`You had edited a file that bdlearn writes. Your version is now ${names}.`);
  }
  return sentences;
}

function hasLostItsPoints(item) {
  const hadPoints = given.get(item).mark.points !== "";
  return hadPoints && exists(item) && !drafts.has(item) && shownMark(item).points === "";
}

function putBack(items) {
  for (const item of items) {
    const { mark, work } = given.get(item);
    const comment = shownMark(item).comment || mark.comment;
    change(item, { ...mark, comment }, { confirm: true, work });
  }
}

function leaveEmpty() {
  given.clear();
  redraw();
}

function emptiedWarning(items) {
  return warning(
    `marks.csv no longer has ${items.length} of the marks given in this tab. `,
    "An older copy may have been saved over it.",
    button("Put them back", () => putBack(items)),
    button("Leave it", leaveEmpty),
  );
}

function stuckWarning(item) {
  if (exists(item)) {
    return warning("A change to another answer is not saved.", button("Show it", () => go(item)));
  }
  const { mark, refused } = drafts.get(item);
  const text = `Not saved: ${mark.points} ${mark.comment}. ${refused}`;
  return warning(text, button("Discard", () => discard(item)));
}

function showAlerts() {
  const sentences = sentencesOfWarning();
  const emptied = [...given.keys()].filter(hasLostItsPoints);
  const isLoaded = place.item !== "";
  const stuckElsewhere = stuckItems().find((item) => isLoaded && item !== place.item);
  const canBeShown = exists(stuckElsewhere ?? "");
  draw("alerts", [sentences, emptied, stuckElsewhere, canBeShown], () => {
    const alerts = sentences.map((sentence) => warning(sentence));
    if (emptied.length > 0) {
      alerts.push(emptiedWarning(emptied));
    }
    if (stuckElsewhere) {
      alerts.push(stuckWarning(stuckElsewhere));
    }
    return alerts;
  });
}

export function showStatus() {
  const { text, look } = savingStatus();
  draw("saved", text, () => [text]);
  byId("saved").className = `state ${look}`;
  showAlerts();
}
