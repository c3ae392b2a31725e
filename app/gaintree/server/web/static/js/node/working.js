// A node's working, as a textbook sets it out: the verdict, the impurity and the gains.

import { el } from "../dom.js";
import { counted, decimal, number } from "../format.js";
import { meter, row, shortTable } from "../widgets.js";
import { gainSum, impuritySum } from "./formulas.js";

const IMPURITY_TITLES = {
  entropy: "Entropy",
  gini: "Gini impurity",
  squared_error: "Squared error",
};
const FIRST_ROWS = 8;

/** The verdict comes first, where it is seen without scrolling; the sums that bear it out follow. */
export function workingParts(node, working, { criterion, model }) {
  const show = criterion === "squared_error" ? number : decimal;
  const isWeighted = "class_weight" in model.options;
  const parts = [
    working.verdict && el("p.verdict", working.verdict),
    part(
      IMPURITY_TITLES[criterion],
      impuritySum(node, working, criterion, show),
      isWeighted && el("p.hint", "Rows count here by their class's weight."),
    ),
  ];
  if (!node.children) return parts;
  const notes = working.notes.map((note) => el("p.hint", note));
  return [
    ...parts,
    part(`Gain of ${node.feature}`, gainSum(node, working, criterion, show), notes),
    node.candidates.length
      ? part("Every column's gain", gains(node, model, show))
      : el("p.hint", "Every column's gain is kept only for the first 200 splits."),
  ];
}

function part(title, ...content) {
  return el("section", el("h3", title), content);
}

function gains(node, model, show) {
  const { candidates } = node;
  const hasRatio = model.algorithm === "c45";
  const greatest = Math.max(candidates[0].gain, Number.MIN_VALUE);
  const toRow = ({ feature, gain, gain_ratio: ratio, threshold }) => {
    const name = [feature, threshold !== null && el("small", ` ≤\u00a0${threshold}`)];
    const ratios = hasRatio ? [ratio === null ? "–" : decimal(ratio)] : [];
    const line = row(name, meter(gain / greatest), show(gain), ...ratios);
    line.classList.toggle("winner", feature === node.feature);
    return line;
  };
  const winner = candidates.findIndex(({ feature }) => feature === node.feature);
  const headings = ["Column", "", "Gain", ...(hasRatio ? ["Ratio"] : [])];
  const absent = model.features.length - candidates.length;
  return [
    shortTable(headings, candidates, toRow, Math.max(FIRST_ROWS, winner + 1)),
    absent > 0 && el("p.hint", `${counted(absent, "other column")} offered no usable split here.`),
  ];
}
