// A node's working, as a textbook sets it out: counts, impurity, gains, and the verdict.

import { el } from "../dom.js";
import { answer, conditionText, count, counted, decimal, number, percent } from "../format.js";
import { ranked } from "../tree/palette.js";
import { meter, row, shortTable } from "../widgets.js";
import { gainSum, impuritySum } from "./formulas.js";
import { verdict } from "./verdict.js";

const IMPURITY_TITLES = {
  entropy: "Entropy",
  gini: "Gini impurity",
  squared_error: "Squared error",
};
const LAST_CONDITIONS = 6;
const FIRST_ROWS = 8;

export function working(node, store, palette) {
  const show = store.criterion === "squared_error" ? number : decimal;
  const parts = [
    heading(node, store),
    node.distribution && part("Counts", counts(node, palette)),
    part(IMPURITY_TITLES[store.criterion], impuritySum(node, store, show)),
  ];
  if (!node.children) return [parts, part("Why it is a leaf", el("p", whyLeaf(node, store.model)))];
  parts.push(part(`Gain of ${node.feature}`, gainSum(node, store, show)));
  if (!node.candidates.length) {
    return [parts, el("p.hint", "Every column's gain is kept only for the first 200 splits.")];
  }
  const why = el("p.verdict", verdict(node, store.model, store.criterion, show));
  // The verdict goes first, where it is seen without scrolling; the sums that bear it out follow.
  return [
    parts[0],
    why,
    parts.slice(1),
    part("Every column's gain", gains(node, store.model, show)),
  ];
}

function part(title, ...content) {
  return el("section", el("h3", title), content);
}

function heading(node, store) {
  const path = store.pathTo(node.id).slice(1);
  const earlier = path.length - LAST_CONDITIONS;
  const steps = path.slice(-LAST_CONDITIONS).map((step) => conditionText(step.condition));
  if (earlier > 0) steps.unshift(counted(earlier, "earlier test"));
  const title = node.children ? `Split on ${node.feature}` : `Leaf: ${answer(node.value)}`;
  const rows = counted(node.rows, "training row");
  return el(
    "header",
    el("h2", title),
    el("p.hint", path.length ? `${rows}, where` : `The root, with all ${rows}`),
    el(
      "ul.conditions",
      steps.map((step) => el("li", step)),
    ),
  );
}

function counts(node, palette) {
  const toRow = ([label, rows]) => {
    const share = rows / node.rows;
    return row(
      palette.labelled(label),
      meter(share, palette.color(label)),
      count(rows),
      percent(share),
    );
  };
  const classes = ranked(node.distribution);
  const isSpread = classes.some(([, rows]) => !Number.isInteger(rows));
  return [
    shortTable(["Class", "", "Rows", "Share"], classes, toRow, FIRST_ROWS),
    isSpread && el("p.hint", "A row with an unknown value is shared among the branches."),
  ];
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

function whyLeaf(node, { algorithm }) {
  if (node.impurity === 0) return "All its rows agree, so there is nothing left to gain.";
  const raw = node.distribution ? "the class of most weight" : "their mean";
  const basis = algorithm === "auto" ? `${raw}, after smoothing` : raw;
  return (
    `Its rows differ, so it answers ${basis}. No further split was kept: none was possible, ` +
    "a size limit forbade it, or pruning judged that it would not hold on new rows."
  );
}
