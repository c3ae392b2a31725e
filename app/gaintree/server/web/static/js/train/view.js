// The first view: choosing a table, and then setting it up for training.

import { request } from "../api.js";
import { el, fill } from "../dom.js";
import { acceptDrops } from "../drop.js";
import { alertBox, attempt, button, fileButton } from "../widgets.js";
import { setup } from "./setup.js";

const STEPS = [
  ["Grow", "Pick the column to predict. Types, blanks and ID columns are sorted out for you."],
  ["Read", "Unfold the tree, and click any node to see the sums that chose its test."],
  ["Use", "Predict with a reason, score a file, or take the tree away as SQL, rules or PMML."],
];

export function trainView() {
  const view = el("div");
  function open(file) {
    fill(view, setup(file, open));
    view.querySelector("h1").focus();
  }
  return acceptDrops(fill(view, welcome(open)), open);
}

function welcome(open) {
  const alert = alertBox();
  const example = button("Try the tennis example", () =>
    attempt(example, alert, async () => {
      const response = await request("static/examples/tennis.csv");
      open(new File([await response.blob()], "tennis.csv"));
    }),
  );
  return el(
    "div.narrow.welcome",
    el("h1", "Turn a table into a tree you can read"),
    el("p.lead", "A decision tree that shows its working, and serves its predictions at once."),
    el(
      "div.dropzone",
      el("img", { src: "static/icon.svg", alt: "", width: 44, height: 44 }),
      el("h2", "Drop a table here"),
      el("p.hint", "CSV, Excel, Parquet, ARFF or JSON"),
      el("div.actions", fileButton("Choose a file", open, ".primary"), example),
      alert,
    ),
    el(
      "ol.steps",
      STEPS.map(([title, text]) => el("li", el("h2", title), el("p.hint", text))),
    ),
  );
}
