// The formulas of impurity and gain, with one node's numbers put in.

import { el } from "../dom.js";
import { conditionText, count, number } from "../format.js";
import { ranked } from "../tree/palette.js";
import { row, shortTable } from "../widgets.js";

const MOST_TERMS = 4;
const FIRST_BRANCHES = 6;
const SYMBOLS = { entropy: "H", gini: "Gini", squared_error: "MSE" };

export function impuritySum(node, store, show) {
  const result = el("b", show(node.impurity));
  if (store.criterion === "squared_error") {
    const mean = node.value < 0 ? `(${number(node.value)})` : number(node.value);
    const filled = [fraction(1, node.rows), ` Σ (y − ${mean})²`];
    const deviation = number(Math.sqrt(node.impurity));
    if (store.model.algorithm === "auto") {
      // Its value is smoothed, so it is not quite the mean.
      return [
        equation("MSE", [fraction(1, "n"), " Σ (y − mean)²", term(" = ", result)]),
        el("p.hint", `The standard deviation is ${deviation}.`),
      ];
    }
    return [
      equation("MSE", [fraction(1, "n"), " Σ (y − mean)²"], [filled, term(" = ", result)]),
      el("p.hint", `The mean is ${number(node.value)} and the standard deviation ${deviation}.`),
    ];
  }
  const masses = classMasses(node, store);
  const share = (mass) => fraction(mass, sum(masses));
  const note =
    store.model.options.class_weight && el("p.hint", "Rows count here by their class's weight.");
  if (store.criterion === "gini") {
    const terms = firstTerms(masses, (mass) => term("− (", share(mass), ")²"));
    return [equation("Gini", "1 − Σ p²", ["1 ", terms, term("= ", result)]), note];
  }
  const terms = firstTerms(masses, (mass) => term("− ", share(mass), " log₂ ", share(mass)));
  return [equation("H", "− Σ p log₂ p", [terms, term("= ", result, " bits")]), note];
}

export function gainSum(node, store, show) {
  const children = store.childrenOf(node.id);
  const massOf = (each) => (each.distribution ? sum(classMasses(each, store)) : each.rows);
  const whole = massOf(node);
  const gain = node.impurity - sum(children.map((each) => massOf(each) * each.impurity)) / whole;
  const terms = firstTerms(children, (child) =>
    term("− ", fraction(massOf(child), whole), ` × ${show(child.impurity)}`),
  );
  const toRow = (child) =>
    row(conditionText(child.condition, 4), count(child.rows), show(child.impurity));
  const listed = node.candidates.find(({ feature }) => feature === node.feature)?.gain ?? gain;
  const differs = show(listed) !== show(gain) && Math.abs(listed - gain) > 1e-5 * node.impurity;
  return [
    shortTable(["Branch", "Rows", SYMBOLS[store.criterion]], children, toRow, FIRST_BRANCHES),
    equation("Gain", [`${show(node.impurity)} `, terms, term("= ", el("b", show(gain)))]),
    differs && el("p.hint", `Its gain counts as ${show(listed)}${whyAdjusted(node, store.model)}.`),
  ];
}

function whyAdjusted(node, model) {
  if (model.algorithm === "auto") return " below, which is for the best test on these rows alone";
  const { type, missing } = model.features.find(({ name }) => name === node.feature);
  const isOrdered = ["numeric", "date", "time"].includes(type);
  const reasons = [
    model.algorithm === "c45" && isOrdered && "a number pays a penalty for its many possible cuts",
    ["id3", "c45"].includes(model.algorithm) &&
      missing > 0 &&
      "only rows with a known value earn gain",
  ].filter(Boolean);
  return reasons.length
    ? `, since ${reasons.join(", and ")}`
    : ", as the search for splits scored it";
}

/** The node's rows by class, weighted as in training, which keeps the table's total. */
function classMasses(node, store) {
  const { class_weight: given, case_sensitive: exact } = store.model.options;
  const present = ranked(node.distribution);
  if (!given) return present.map(([, rows]) => rows);
  const root = store.node(0);
  const key = (label) => (exact ? label : label.toLowerCase()).trim();
  const weights = new Map(
    given === "balanced"
      ? ranked(root.distribution).map(([label, rows]) => [key(label), 1 / rows])
      : Object.entries(given).map(([label, weight]) => [key(label), weight]),
  );
  const weighted = ([label, rows]) => rows * (weights.get(key(label)) ?? 1);
  const scale = root.rows / sum(ranked(root.distribution).map(weighted));
  return present.map((pair) => scale * weighted(pair));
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

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
