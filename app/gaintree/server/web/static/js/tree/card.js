// The element for one item of the tree.

import { el, setAttributes } from "../dom.js";
import { answer, branchText, count, counted, percent, signs } from "../format.js";

const DRAWN = { "aria-hidden": "true" }; // a screen reader gets one sentence in their place

export function newCard(item, palette, store) {
  const about = { role: "treeitem", "data-key": item.key, "aria-level": item.depth + 1 };
  const { node } = item;
  if (!node) return el("div.node.pager", about);
  const { leafTitle, rows, figure, spoken } = figuresOf(node, store, palette);
  const orUnknown = node.condition && store.orUnknown(node);
  const label = [
    node.condition ? signs(node.condition.text) + orUnknown : "All rows",
    node.children ? `tests ${node.feature}` : "a leaf",
    rows,
    spoken,
  ].join(", ");
  const branch =
    node.condition &&
    el("span", { "data-column": node.condition.feature }, branchText(node.condition) + orUnknown);
  return el(
    node.children ? "div.node" : "div.node.leaf",
    {
      ...about,
      "aria-posinset": item.place,
      "aria-setsize": item.parent?.node.children ?? 1,
      title: label,
    },
    el("span.unseen", label),
    el("span.branch", DRAWN, branch),
    el("strong.title", DRAWN, node.children ? el("span", node.feature) : leafTitle),
    node.impurity !== null && palette.bar(node, store.node(0)),
    el("span.facts", DRAWN, el("span", rows), el("span", figure)),
    node.children > 0 && el("span.toggle", DRAWN),
  );
}

/** A percentage is always the probability that a prediction gives; the counts stand beside it. */
function figuresOf(node, store, palette) {
  const [value, isLeaf] = [answer(node.value), !node.children];
  if (!node.distribution) {
    const spoken = `${node.impurity === null ? "adds" : "answers"} ${value}`;
    const rows = counted(node.rows, "row");
    return { leafTitle: el("span", value), rows, figure: !isLeaf && value, spoken };
  }
  const label = store.leadsWithRisk ? store.model.positive : node.value;
  const chance = percent(node.probabilities[label] ?? 0);
  const risk = `P(${label}) = ${chance}`;
  const leadsWithChance = isLeaf && store.leadsWithRisk;
  return {
    leafTitle: [palette.swatch(label), el("span", leadsWithChance ? risk : value)],
    rows: `${count(node.distribution[label] ?? 0)} of ${count(node.rows)}`,
    figure: !leadsWithChance && [!isLeaf && palette.swatch(label), chance],
    spoken: risk,
  };
}

/** `weight` is the share of a predicted row that reaches the node, if any does. */
export function updateCard(card, item, { isSelected, weight }) {
  const { x, y, width, height, node } = item;
  setAttributes(card, {
    style: { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` },
    "aria-selected": node && String(isSelected),
    "aria-expanded": node?.children > 0 && String(item.children.length > 0),
    "aria-description": weight && `${percent(weight)} of the predicted row comes here`,
    "data-weight": weight < 0.9999 && percent(weight),
  });
  card.classList.toggle("lit", weight > 0);
  if (!node) card.textContent = `${count(item.hidden)} ${item.step > 0 ? "more" : "earlier"}…`;
}
