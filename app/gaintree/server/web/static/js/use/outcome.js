// A prediction: the answer, its reason, and a tree's path or an ensemble's contributions.

import { el } from "../dom.js";
import { answer, number, percent, signs } from "../format.js";
import { probabilityName, ranked } from "../tree/palette.js";
import { button, meter, notesList, row, shortTable } from "../widgets.js";

const FIRST_ROWS = 5;
const FIRST_CONTRIBUTIONS = 10;
const SCALES = { log_odds: "the log odds of", probability: "the probability of" };

export function outcome(prediction, { model, palette, tree }) {
  const { value, probabilities, reason, notes = [], branches, contributions, path } = prediction;
  const toRow = ([label, share]) =>
    row(palette.labelled(label), meter(share, palette.color(label)), percent(share));
  const headings = ["Class", "", probabilityName(model)];
  return [
    el("p.answer", el("small", model.target), el("strong", answer(value))),
    el("p.reason", reason),
    notes.length > 0 && el("div.warning", notesList(notes, String)),
    path?.length > 0 && tree && litPath(path, tree),
    contributions && contributionBars(prediction, model),
    probabilities && shortTable(headings, ranked(probabilities), toRow, FIRST_ROWS),
    branches && shortTable(["Blended branch", "Answer", "Weight"], branches, branchRow, FIRST_ROWS),
  ];
}

/** For a narrow screen, on which the tree is out of sight. */
function litPath(path, tree) {
  const steps = path.map(({ condition }) => el("li", signs(condition.text)));
  const toTree = button("Show the path in the tree", () => tree.scrollToLit(), ".link");
  return el("div.path", el("ol.conditions", steps), toTree);
}

function branchRow({ path, value, weight }) {
  const steps = path.slice(-3).map(({ condition }) => signs(condition.text));
  if (path.length > steps.length) steps.unshift("…");
  return row(steps.join(" → "), answer(value), percent(weight));
}

function contributionBars({ contributions, base, scale, value: answered }, model) {
  const greatest = Math.abs(contributions[0]?.contribution) || 1;
  const toRow = ({ feature, value, contribution }) => {
    const width = `${(50 * Math.abs(contribution)) / greatest}%`;
    const bar = el(contribution < 0 ? "span.lowers" : "span.raises", { style: { width } });
    const figure = `${contribution < 0 ? "−" : "+"}${number(Math.abs(contribution), 2)}`;
    return row(
      [feature, el("small", ` ${value ?? "unknown"}`)],
      el("span.meter.signed", bar),
      figure,
    );
  };
  const what = scale in SCALES ? `${SCALES[scale]} ${model.positive ?? answered}` : model.target;
  return [
    shortTable(["Column", "", "Adds"], contributions, toRow, FIRST_CONTRIBUTIONS),
    el("p.hint", `What each value adds to ${what}, from a start of ${number(base)}.`),
  ];
}
