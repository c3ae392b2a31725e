// A prediction: the answer, its reason, and a tree's path or an ensemble's contributions.

import { el } from "../dom.js";
import { answerText, number, percent, probabilityName, withMathSigns } from "../format.js";
import { largestFirst } from "../tree/palette.js";
import { answerBox, button, meter, notesList, shortTable, tableRow } from "../widgets.js";

const FIRST_ROWS = 5;
const FIRST_CONTRIBUTIONS = 10;
const LAST_STEPS = 3; // of a blended branch
const SCALES = { log_odds: "the log odds of", probability: "the probability of" };

export function predictionParts(prediction, { model, palette, treeView }) {
  const { value, probabilities, reason, notes = [], branches, contributions, path } = prediction;
  const toRow = ([label, share]) =>
    tableRow(palette.labelled(label), meter(share, palette.color(label)), percent(share));
  const headings = ["Class", "", probabilityName(model)];
  return [
    answerBox(model.target, answerText(value)),
    el("p.reason", reason),
    notes.length > 0 && el("div.warning", notesList(notes)),
    path?.length > 0 && treeView && litPath(path, treeView),
    contributions && contributionBars(prediction, model),
    probabilities && shortTable(headings, largestFirst(probabilities), toRow, FIRST_ROWS),
    branches && shortTable(["Blended branch", "Answer", "Weight"], branches, branchRow, FIRST_ROWS),
  ];
}

/** For a narrow screen, on which the tree is out of sight. */
function litPath(path, treeView) {
  const steps = path.map(({ condition }) => el("li", withMathSigns(condition.text)));
  const toTree = button("Show the path in the tree", () => treeView.scrollToLit(), ".link");
  return el("div.path", el("ol.conditions", steps), toTree);
}

function branchRow({ path, value, weight }) {
  const steps = path.slice(-LAST_STEPS).map(({ condition }) => withMathSigns(condition.text));
  if (path.length > steps.length) steps.unshift("…");
  return tableRow(steps.join(" → "), answerText(value), percent(weight));
}

function contributionBars({ contributions, base, scale, value: predicted }, model) {
  const greatest = Math.abs(contributions[0]?.contribution) || 1;
  const toRow = ({ feature, value, contribution }) => {
    // A bar starts in the middle, so the longest takes half of the width.
    const width = `${(50 * Math.abs(contribution)) / greatest}%`;
    const bar = el(contribution < 0 ? "span.lowers" : "span.raises", { style: { width } });
    const figure = `${contribution < 0 ? "−" : "+"}${number(Math.abs(contribution), 2)}`;
    return tableRow(
      [feature, el("small", ` ${value ?? "unknown"}`)],
      el("span.meter.signed", bar),
      figure,
    );
  };
  const what = scale in SCALES ? `${SCALES[scale]} ${model.positive ?? predicted}` : model.target;
  return [
    shortTable(["Column", "", "Adds"], contributions, toRow, FIRST_CONTRIBUTIONS),
    el("p.hint", `What each value adds to ${what}, from a start of ${number(base)}.`),
  ];
}
