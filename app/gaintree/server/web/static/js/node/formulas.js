// The formulas of impurity and gain, with the server's figures for one node put in.

import { el } from "../dom.js";
import { count, number, withMathSigns } from "../format.js";
import { largestFirst } from "../tree/palette.js";
import { shortTable, tableRow } from "../widgets.js";

const MOST_TERMS = 4;
const FIRST_BRANCHES = 6;
const SYMBOLS = { entropy: "H", gini: "Gini", squared_error: "MSE" };

export function impuritySum(node, working, criterion, format) {
  const result = el("b", format(node.impurity));
  if (criterion === "squared_error") return squaredErrorSum(node, result);
  const classWeights = largestFirst(working.class_weights).map(([, weight]) => weight);
  if (criterion === "gini") return giniSum(classWeights, working.weight, result);
  return entropySum(classWeights, working.weight, result);
}

function squaredErrorSum(node, result) {
  const mean = node.mean < 0 ? `(${number(node.mean)})` : number(node.mean);
  const formula = [fraction(1, "n"), " Σ (y − mean)²"];
  const filledIn = [fraction(1, node.rows), ` Σ (y − ${mean})²`, term(" = ", result)];
  return equation("MSE", formula, filledIn);
}

function giniSum(classWeights, total, result) {
  const terms = firstTerms(classWeights, (weight) => term("− (", fraction(weight, total), ")²"));
  return equation("Gini", "1 − Σ p²", ["1 ", terms, term("= ", result)]);
}

function entropySum(classWeights, total, result) {
  const terms = firstTerms(classWeights, (weight) =>
    term("− ", fraction(weight, total), " log₂ ", fraction(weight, total)),
  );
  return equation("H", "− Σ p log₂ p", [terms, term("= ", result, " bits")]);
}

export function gainSum(node, { branches, weight, gain }, criterion, format) {
  const terms = firstTerms(branches, (branch) =>
    term("− ", fraction(branch.weight, weight), ` × ${format(branch.impurity)}`),
  );
  const toRow = (branch) =>
    tableRow(withMathSigns(branch.text), count(branch.weight), format(branch.impurity));
  return [
    shortTable(["Branch", "Rows", SYMBOLS[criterion]], branches, toRow, FIRST_BRANCHES),
    equation("Gain", [`${format(node.impurity)} `, terms, term("= ", el("b", format(gain)))]),
  ];
}

/** The first few terms of a sum, with spaces between them at which a line may break. */
function firstTerms(items, toTerm) {
  const terms = items.slice(0, MOST_TERMS).map(toTerm);
  if (items.length > MOST_TERMS) terms.push(term(`− … (${count(items.length - MOST_TERMS)} more)`));
  return terms.map((each) => [each, " "]);
}

/** `name = first side`, and then `= next side` on each further line. */
function equation(name, ...sides) {
  const lines = sides.map((side, index) => [
    el("span", index === 0 ? `${name} = ` : "= "),
    el("span", side, " "),
  ]);
  return el("p.equation", lines);
}

function term(...parts) {
  return el("span.term", parts);
}

function fraction(numerator, denominator) {
  const part = (value) => el("span", typeof value === "number" ? count(value) : value);
  return el("span.fraction", part(numerator), el("span.visually-hidden", "/"), part(denominator));
}
