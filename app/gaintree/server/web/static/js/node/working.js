// A node's working, as a textbook sets it out: the verdict, the impurity and the gains.

import { el } from "../dom.js";
import { counted, decimal, number } from "../format.js";
import { meter, shortTable, tableRow } from "../widgets.js";
import { gainSum, impuritySum } from "./formulas.js";

const IMPURITY_TITLES = {
  entropy: "Entropy",
  gini: "Gini impurity",
  squared_error: "Squared error",
};
const FIRST_ROWS = 8;

/** The verdict is apart from the sums that bear it out, so that it can be shown above them. */
export function workingParts(node, working, { criterion, model }) {
  const format = criterion === "squared_error" ? number : decimal;
  const verdict = working.verdict ? el("p.verdict", working.verdict) : null;
  const isWeighted = "class_weight" in model.options;
  const impurity = section(
    IMPURITY_TITLES[criterion],
    impuritySum(node, working, criterion, format),
    isWeighted && el("p.hint", "Rows count here by their class's weight."),
  );
  if (!node.children) return { verdict, sums: [impurity] };
  const notes = working.notes.map((note) => el("p.hint", note));
  const gain = section(`Gain of ${node.feature}`, gainSum(node, working, criterion, format), notes);
  const candidates = node.candidates.length
    ? section("Every column's gain", candidateTable(node, model, format))
    : el("p.hint", "Every column's gain is kept only for the first 200 splits.");
  return { verdict, sums: [impurity, gain, candidates] };
}

function section(title, ...content) {
  return el("section", el("h3", title), content);
}

function candidateTable(node, model, format) {
  const { candidates } = node;
  const showsRatio = model.algorithm === "c45";
  const greatestGain = Math.max(candidates[0].gain, Number.MIN_VALUE); // never 0, to divide by

  function toRow({ feature, gain, gain_ratio: ratio, threshold }) {
    const name = [feature, threshold !== null && el("small", ` ≤\u00a0${threshold}`)];
    const cells = [meter(gain / greatestGain), format(gain)];
    if (showsRatio) cells.push(ratio === null ? "–" : decimal(ratio));
    const element = tableRow(name, ...cells);
    element.classList.toggle("winner", feature === node.feature);
    return element;
  }

  const headings = ["Column", "", "Gain"];
  if (showsRatio) headings.push("Ratio");
  const winnerIndex = candidates.findIndex(({ feature }) => feature === node.feature);
  const absent = model.features.length - candidates.length;
  return [
    shortTable(headings, candidates, toRow, Math.max(FIRST_ROWS, winnerIndex + 1)),
    absent > 0 && el("p.hint", `${counted(absent, "other column")} offered no usable split here.`),
  ];
}
