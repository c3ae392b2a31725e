// The first view: choosing a table. Its set-up is kept until another table is chosen.

import { alertBox, attempt } from "../alerts.js";
import { request } from "../api.js";
import { ask } from "../dialog.js";
import { el } from "../dom.js";
import { mayOnlyPredict, needsAdmin } from "../key.js";
import { acceptDrops, button, field, fileButton } from "../widgets.js";
import { Setup } from "./setup.js";

const STEPS = [
  ["Grow", "Pick the column to predict. Types, blanks and ID columns are sorted out for you."],
  ["Decide", "See who is in each branch, try another size, and choose a cut-off to act on."],
  ["Use", "Predict with a reason, score a file, or take the model away as SQL, code or rules."],
];
const PASTED = "pasted.csv";

let setup = null;

export function hasSetup() {
  return setup !== null;
}

/** A preview that failed is tried again, since its cause, such as a missing key, may be gone. */
export function setupView() {
  setup.refresh();
  return setup.element;
}

/** `options` are as the API gives them. */
export function openSetup(file, options = {}) {
  setup = new Setup(file, options, openSetup);
  acceptDrops(setup.element, openSetup);
  // Setting the address that is already there would fire no event, and so show nothing new.
  if (location.hash === "#/") dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = "#/";
}

export function welcomeView() {
  const alert = alertBox();
  const example = button("Try the tennis example", () => attempt(example, alert, openExample));
  const view = el(
    "div.narrow.welcome",
    el("h1", "Turn a table into a tree you can read"),
    el("p.lead", "A decision tree that shows its working, and serves its predictions at once."),
    el(
      "div.dropzone",
      el("img", { src: "static/icon.svg", alt: "", width: 44, height: 44 }),
      el("h2", "Drop or paste a table here"),
      el("p.hint", "CSV, Excel, Parquet, ARFF or JSON, or cells copied from a spreadsheet"),
      el(
        "div.actions",
        fileButton("Choose a file", openSetup, ".primary"),
        button("Type or paste", typeTable),
        example,
      ),
      mayOnlyPredict() && needsAdmin("Training needs"),
      alert,
    ),
    el(
      "ol.steps",
      STEPS.map(([title, text]) => el("li", el("h2", title), el("p.hint", text))),
    ),
  );
  return acceptDrops(view, openSetup);
}

async function openExample() {
  const response = await request("static/examples/tennis.csv");
  openSetup(new File([await response.blob()], "tennis.csv"));
}

async function typeTable() {
  const placeholder = "outlook,wind,play\nsunny,weak,no\nrain,weak,yes";
  const area = el("textarea", { rows: 10, required: true, wrap: "off", placeholder });
  const hint = "Names on the first line. Commas or tabs between the cells.";
  const content = field("Table", area, hint);
  if (await ask({ title: "Type or paste a table", content, confirm: "Use this table" })) {
    openSetup(new File([area.value], PASTED));
  }
}

document.addEventListener("paste", ({ clipboardData: pasted }) => {
  const isWelcomeInFront = document.querySelector(".dropzone") && !document.querySelector("dialog");
  if (!isWelcomeInFront) return;
  // A spreadsheet also offers a picture of its cells, so text comes before a file.
  const text = pasted.getData("text/plain");
  if (text.trim().includes("\n")) openSetup(new File([text], PASTED));
  else if (pasted.files.length) openSetup(pasted.files[0]);
});
