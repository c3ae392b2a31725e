// Shows the view that the address names, and keeps each view's scroll position for Back.

import { alertBox, showFailure } from "./alerts.js";
import { el, fill, setAttributes } from "./dom.js";
import { askForKey, checkKey } from "./key.js";
import { compareView } from "./models/compare.js";
import { modelListView } from "./models/list.js";
import { modelView } from "./models/view.js";
import { followOpenJobs } from "./train/jobs.js";
import { hasSetup, setupView, welcomeView } from "./train/view.js";

const main = document.getElementById("view");
// Each entry of the browser's history is given an id, as its `history.state`.
const scrollPositions = new Map(); // by that id
let shownEntry = null; // null while a view is loading, when there is no position to keep
let latestVisit = 0;

function viewAt(section, ids, isReturn) {
  if (section === "compare") return compareView(ids.map(decodeURIComponent));
  if (section === "models" && ids[0]) return modelView(decodeURIComponent(ids[0]));
  if (section === "models") return modelListView(isReturn);
  if (section === "new" || !hasSetup()) return welcomeView();
  return setupView();
}

async function showView() {
  const visit = ++latestVisit;
  const [, section, ...ids] = location.hash.split("/");
  if (shownEntry) scrollPositions.set(shownEntry, scrollY);
  shownEntry = null;
  if (!history.state) history.replaceState(`${Date.now()} ${visit}`, "");
  markNavigation(section);
  fill(main, el("p.loading", { role: "status" }, "Loading…"));
  let view;
  try {
    await keyChecked;
    view = await viewAt(section, ids, scrollPositions.has(history.state));
  } catch (error) {
    view = failureView(error);
  }
  if (visit !== latestVisit) return; // the user has moved on
  fill(main, view);
  document.title = `${view.querySelector("h1").textContent} · Gaintree`;
  if (visit > 1) main.focus({ preventScroll: true });
  shownEntry = history.state;
  scrollTo(0, scrollPositions.get(shownEntry) ?? 0);
}

function markNavigation(section) {
  const currentId = navigationIdOf(section);
  document.getElementById("to-setup").hidden = !hasSetup();
  for (const link of document.querySelectorAll("nav a")) {
    setAttributes(link, { "aria-current": link.id === currentId ? "page" : null });
  }
}

function navigationIdOf(section) {
  if (section === "models" || section === "compare") return "to-models";
  if (section === "new" || !hasSetup()) return "to-new";
  return "to-setup";
}

function failureView(error) {
  const alert = alertBox();
  showFailure(alert, error, showView);
  const toList = el("p", el("a", { href: "#/models" }, "See all models"));
  return el("div.narrow.stack", el("h1", "This cannot be shown"), alert, toList);
}

async function changeKey() {
  const hasChanged = await askForKey("A server that has keys needs one with every request.");
  if (!hasChanged) return;
  showView();
  followOpenJobs();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", showView);
// A file dropped beside a drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
document.getElementById("set-key").addEventListener("click", changeKey);
const keyChecked = checkKey();
keyChecked.then((scope) => {
  if (scope) followOpenJobs();
});
showView();
