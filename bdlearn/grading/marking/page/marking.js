// The marking page starts here: it ties each control to what it does, and asks the server for the class.
import { showOfferedLines } from "./comments.js";
import { desk, itemOf, rowOf } from "./desk.js";
import { typeComment, typePoints } from "./editing.js";
import { byId } from "./elements.js";
import { ACTIONS, onKey } from "./keyboard.js";
import { fetchWork, go, openList, place, renewLists } from "./place.js";
import { sync } from "./saving.js";
import { showForm } from "./show-form.js";
import { isFailingToSave, showStatus } from "./show-status.js";
import { showPlace, showQuestion, showWork } from "./show-work.js";
import { store, stored } from "./storage.js";

let isUsingKeys = false;

function showEverything() {
  showStatus();
  if (place.item) {
    showPlace();
    showWork();
    showQuestion();
    showForm();
    showOfferedLines();
    document.querySelector("main").hidden = false;
  }
}

function onChoice(id, act) {
  const menu = byId(id);
  menu.onchange = () => {
    act(menu);
    if (isUsingKeys) {
      menu.focus(); // arrows move through a menu one choice at a time
    }
  };
}

function switchNames() {
  desk.hideNames = byId("hide").checked;
  store("hide", desk.hideNames ? "yes" : "");
  place.work = null;
  showEverything();
  if (place.item) {
    fetchWork();
  }
  sync();
}

function retryWork() {
  if (place.work?.failed && !desk.error) {
    fetchWork();
  }
}

// After a click, Enter must mean "next" and not press the same button again.
function releaseButton(event) {
  const isByPointer = event.detail > 0;
  if (isByPointer) {
    event.target.closest("button, summary")?.blur();
  }
}

function askBeforeLeaving(event) {
  if (isFailingToSave()) {
    event.preventDefault();
  }
}

function noteHowItIsUsed(event) {
  isUsingKeys = event.type === "keydown";
}

addEventListener("redraw", showEverything);
addEventListener("newrows", renewLists);
addEventListener("synced", retryWork);
addEventListener("keydown", noteHowItIsUsed);
addEventListener("pointerdown", noteHowItIsUsed);
addEventListener("keydown", onKey);
addEventListener("click", releaseButton);
addEventListener("beforeunload", askBeforeLeaving);

for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = ACTIONS[button.dataset.key];
}
byId("points").oninput = (event) => typePoints(event.target.value);
byId("comment").oninput = (event) => typeComment(event.target.value);
byId("search").oninput = showOfferedLines;
byId("hide").onchange = switchNames;
onChoice("lists", (menu) => openList(place.lists[menu.selectedIndex]));
onChoice("who", (menu) => go(place.list.items[menu.selectedIndex], place.list));
onChoice("exercise", (menu) => go(itemOf(rowOf(place.item), menu.value), place.list));

if (location.search === "?hide-names") {
  store("hide", "yes");
}
desk.hideNames = stored("hide") === "yes";
byId("hide").checked = desk.hideNames;
sync();
