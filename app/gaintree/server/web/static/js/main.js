// Shows the view that the address names, and keeps each view's place for Back.

import { el, fill, setAttributes } from "./dom.js";
import { askForKey, checkKey } from "./key.js";
import { compareView } from "./models/compare.js";
import { modelListView } from "./models/list.js";
import { modelView } from "./models/view.js";
import { followOpenJobs } from "./train/jobs.js";
import { hasSetup, setupView, welcomeView } from "./train/view.js";
import { alertBox, showFailure } from "./widgets.js";

const main = document.getElementById("view");
const places = new Map(); // an entry of the history → how far it was scrolled
let visits = 0;
let entry = null;

function viewAt(section, ids, isReturn) {
  if (section === "compare") return compareView(ids.map(decodeURIComponent));
  if (section === "models" && ids[0]) return modelView(decodeURIComponent(ids[0]));
  if (section === "models") return modelListView(isReturn);
  return section !== "new" && hasSetup() ? setupView() : welcomeView();
}

async function show() {
  const visit = ++visits;
  const [, section, ...ids] = location.hash.split("/");
  if (entry) places.set(entry, scrollY);
  if (!history.state) history.replaceState(`${Date.now()} ${visit}`, "");
  entry = null; // until there is something to scroll
  markNavigation(section);
  fill(main, el("p.loading", { role: "status" }, "Loading…"));
  let view;
  try {
    await started;
    view = await viewAt(section, ids, places.has(history.state));
  } catch (error) {
    view = failure(error);
  }
  if (visit !== visits) return; // the user has moved on
  fill(main, view);
  document.title = `${view.querySelector("h1").textContent} · Gaintree`;
  if (visit > 1) main.focus({ preventScroll: true });
  entry = history.state;
  scrollTo(0, places.get(entry) ?? 0);
}

function markNavigation(section) {
  let current = section === "new" || !hasSetup() ? "to-new" : "to-setup";
  if (section === "models" || section === "compare") current = "to-models";
  document.getElementById("to-setup").hidden = !hasSetup();
  for (const link of document.querySelectorAll("nav a")) {
    setAttributes(link, { "aria-current": link.id === current && "page" });
  }
}

function failure(error) {
  const alert = alertBox();
  showFailure(alert, error, show);
  const toList = el("p", el("a", { href: "#/models" }, "See all models"));
  return el("div.narrow.stack", el("h1", "This cannot be shown"), alert, toList);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
// A file dropped beside a drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
document.getElementById("set-key").addEventListener("click", async () => {
  if (!(await askForKey("A server that has keys needs one with every request."))) return;
  show();
  followOpenJobs();
});
const started = checkKey();
started.then((scope) => scope && followOpenJobs());
show();
