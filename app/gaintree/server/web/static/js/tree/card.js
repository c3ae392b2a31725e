// The element for one item of the tree.

import { el, setAttributes } from "../dom.js";
import { answer, branchText, conditionText, count, counted, number, percent } from "../format.js";

export function newCard(item, palette, root) {
  const about = { role: "treeitem", "data-key": item.key, "aria-level": item.depth + 1 };
  const { node } = item;
  if (!node) return el("div.node.pager", about);
  const rows = counted(node.rows, "row");
  const share = node.distribution && percent((node.distribution[node.value] ?? 0) / node.rows);
  const value = answer(node.value);
  const outcome = share ? `${share} ${value}` : `mean ${value}`;
  const label = [
    node.condition ? conditionText(node.condition) : "All rows",
    node.children ? `tests ${node.feature}` : `answers ${value}`,
    rows,
    outcome,
  ].join(", ");
  const title = node.children
    ? el("span", node.feature)
    : [share && palette.swatch(node.value), el("span", value)];
  const ofLeaf = share ?? `± ${number(Math.sqrt(node.impurity))}`;
  const ofSplit = share ? [palette.swatch(node.value), share] : value;
  return el(
    node.children ? "div.node" : "div.node.leaf",
    {
      ...about,
      "aria-label": label,
      "aria-posinset": item.place,
      "aria-setsize": item.parent?.node.children ?? 1,
      title: label,
    },
    el("span.branch", node.condition && branchLabel(node.condition)),
    el("strong.title", title),
    palette.bar(node, root),
    el("span.facts", el("span", rows), el("span", node.children ? ofSplit : ofLeaf)),
    node.children > 0 && el("span.toggle", { "aria-hidden": "true" }),
  );
}

function branchLabel(condition) {
  return el("span", { "data-column": condition.feature }, branchText(condition));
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
