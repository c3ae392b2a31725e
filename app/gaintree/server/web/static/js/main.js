// Shows the view that the address names: #/, #/models or #/models/<id>.

import { el, fill, setAttributes } from "./dom.js";
import { askForKey } from "./key.js";
import { modelListView } from "./model-list.js";
import { modelView } from "./model/view.js";
import { trainView } from "./train/view.js";
import { alertBox } from "./widgets.js";

const main = document.getElementById("view");
let visits = 0;

async function show() {
  const visit = ++visits;
  const [, section, id] = location.hash.split("/");
  const isModels = section === "models";
  setAttributes(document.getElementById("to-train"), { "aria-current": !isModels && "page" });
  setAttributes(document.getElementById("to-models"), { "aria-current": isModels && "page" });
  fill(main, el("p.loading", "Loading…"));
  let view;
  try {
    if (!isModels) view = trainView();
    else view = id ? await modelView(decodeURIComponent(id)) : modelListView();
  } catch (error) {
    view = failure(error);
  }
  if (visit !== visits) return; // the user has moved on
  fill(main, view);
  document.title = `${view.querySelector("h1").textContent} · Gaintree`;
  if (visit > 1) main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function failure(error) {
  return el(
    "div.narrow.stack",
    el("h1", "This model cannot be shown"),
    alertBox(error.message),
    el("p", el("a", { href: "#/models" }, "See all models")),
  );
}

addEventListener("hashchange", show);
// A file dropped beside a drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
document.getElementById("set-key").addEventListener("click", async () => {
  const saved = await askForKey("A server that has keys needs one with every request.");
  if (saved && location.hash.startsWith("#/models")) show();
});
show();
