// The element for one item of the tree: a node, or a pager. `Folding.items` describes the items.

import { el, setAttributes } from "../dom.js";
import { answerText, branchText, count, counted, percent, withMathSigns } from "../format.js";

const FOR_THE_EYE = { "aria-hidden": "true" }; // a screen reader gets one sentence in their place
const WHOLE_ROW = 0.9999; // a weight of 1, less rounding

export function newItemElement(item, palette, store) {
  const attributes = { role: "treeitem", "data-key": item.key, "aria-level": item.depth + 1 };
  const { node } = item;
  if (!node) return el("div.node.pager", attributes);
  const isLeaf = !node.children;
  const content = node.distribution ? classContent(node, store, palette) : numberContent(node);
  const branch = branchInto(node, store);
  const kind = isLeaf ? "a leaf" : `tests ${node.feature}`;
  const description = [branch.spoken, kind, content.rows, content.spoken].join(", ");
  return el(
    isLeaf ? "div.node.leaf" : "div.node",
    {
      ...attributes,
      "aria-posinset": item.position,
      "aria-setsize": item.parent?.node.children ?? 1,
      title: description,
    },
    el("span.visually-hidden", description),
    el("span.branch", FOR_THE_EYE, branch.label),
    el("strong.title", FOR_THE_EYE, isLeaf ? content.leafTitle : el("span", node.feature)),
    node.impurity !== null && palette.bar(node, store.root),
    el("span.facts", FOR_THE_EYE, el("span", content.rows), el("span", content.figure)),
    !isLeaf && el("span.toggle", FOR_THE_EYE),
  );
}

/** The branch that leads to a node, as it is drawn and as a screen reader says it. */
function branchInto(node, store) {
  const { condition } = node;
  if (!condition) return { label: null, spoken: "All rows" };
  const orUnknown = store.orUnknown(node);
  return {
    label: el("span", { "data-column": condition.feature }, branchText(condition) + orUnknown),
    spoken: withMathSigns(condition.text) + orUnknown,
  };
}

/** For regression, and for a tree of an ensemble. Only the latter's nodes have no impurity. */
function numberContent(node) {
  const value = answerText(node.value);
  return {
    leafTitle: el("span", value),
    rows: counted(node.rows, "row"),
    figure: node.children ? value : null,
    spoken: node.impurity === null ? `adds ${value}` : `answers ${value}`,
  };
}

/** A percentage is always the probability that a prediction gives; the counts stand beside it. */
function classContent(node, store, palette) {
  const isLeaf = !node.children;
  const label = store.leadsWithRisk ? store.model.positive : node.value;
  const probability = percent(node.probabilities[label] ?? 0);
  const spoken = `P(${label}) = ${probability}`;
  const rows = `${count(node.distribution[label] ?? 0)} of ${count(node.rows)}`;
  const swatch = palette.swatch(label);
  if (!isLeaf) return { rows, figure: [swatch, probability], spoken };
  if (store.leadsWithRisk) return { leafTitle: [swatch, el("span", spoken)], rows, spoken };
  return {
    leafTitle: [swatch, el("span", answerText(node.value))],
    rows,
    figure: probability,
    spoken,
  };
}

/** `weight` is the share of a predicted row that reaches the node, and undefined if none does. */
export function updateItemElement(element, item, { isSelected, weight }) {
  const { x, y, width, height, node } = item;
  const isLit = weight > 0;
  setAttributes(element, {
    style: { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` },
    "aria-selected": node ? String(isSelected) : null,
    "aria-expanded": node?.children ? String(item.children.length > 0) : null,
    "aria-description": isLit ? `${percent(weight)} of the predicted row comes here` : null,
    "data-weight": weight < WHOLE_ROW ? percent(weight) : null,
  });
  element.classList.toggle("lit", isLit);
  if (!node)
    element.textContent = `${count(item.hiddenCount)} ${item.step > 0 ? "more" : "earlier"}…`;
}
