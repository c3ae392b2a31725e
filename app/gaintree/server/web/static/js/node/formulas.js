// The formulas of impurity and gain, with the server's figures for one node put in.

import { el } from "../dom.js";
import { count, number, signs } from "../format.js";
import { ranked } from "../tree/palette.js";
import { row, shortTable } from "../widgets.js";

const MOST_TERMS = 4;
const FIRST_BRANCHES = 6;
const SYMBOLS = { entropy: "H", gini: "Gini", squared_error: "MSE" };

export function impuritySum(node, working, criterion, show) {
  const result = el("b", show(node.impurity));
  if (criterion === "squared_error") {
    const mean = node.mean < 0 ? `(${number(node.mean)})` : number(node.mean);
    const filled = [fraction(1, node.rows), ` Σ (y − ${mean})²`];
    return equation("MSE", [fraction(1, "n"), " Σ (y − mean)²"], [filled, term(" = ", result)]);
  }
  const shares = ranked(working.class_weights).map(([, each]) => [each, working.weight]);
  if (criterion === "gini") {
    const terms = firstTerms(shares, (share) => term("− (", fraction(...share), ")²"));
    return equation("Gini", "1 − Σ p²", ["1 ", terms, term("= ", result)]);
  }
  const terms = firstTerms(shares, (p) => term("− ", fraction(...p), " log₂ ", fraction(...p)));
  return equation("H", "− Σ p log₂ p", [terms, term("= ", result, " bits")]);
}

export function gainSum(node, { branches, weight, gain }, criterion, show) {
  const terms = firstTerms(branches, (branch) =>
    term("− ", fraction(branch.weight, weight), ` × ${show(branch.impurity)}`),
  );
  const toRow = (branch) => row(signs(branch.text), count(branch.weight), show(branch.impurity));
  return [
    shortTable(["Branch", "Rows", SYMBOLS[criterion]], branches, toRow, FIRST_BRANCHES),
    equation("Gain", [`${show(node.impurity)} `, terms, term("= ", el("b", show(gain)))]),
  ];
}

function firstTerms(items, toTerm) {
  const terms = items.slice(0, MOST_TERMS).map(toTerm);
  if (items.length > MOST_TERMS) terms.push(term(`− … (${count(items.length - MOST_TERMS)} more)`));
  return terms.map((each) => [each, " "]);
}

function equation(name, ...sides) {
  const lines = sides.map((side, index) => [
    el("span", index ? "= " : `${name} = `),
    el("span", side, " "),
  ]);
  return el("p.equation", lines);
}

function term(...parts) {
  return el("span.term", parts);
}

function fraction(above, below) {
  const part = (value) => el("span", typeof value === "number" ? count(value) : value);
  return el("span.fraction", part(above), el("span.unseen", "/"), part(below));
}
