// What is shown of the chosen node: the segment first, or for a textbook's tree the working.

import { el } from "../dom.js";
import {
  answerText,
  count,
  counted,
  number,
  percent,
  probabilityName,
  times,
  withMathSigns,
} from "../format.js";
import { isTextbook } from "../learners.js";
import { largestFirst } from "../tree/palette.js";
import { ROOT } from "../tree/store.js";
import { answerBox, labelledMeter, meter, shortTable, tableRow } from "../widgets.js";
import { workingParts } from "./working.js";

const FIRST_ROWS = 8;

let wantsWorking = false; // once opened, it stays open from node to node

/** `node` is as `/tree` gives it, and `detail` as `/node` does. */
export function nodePanel(node, detail, store, palette) {
  const { model } = store;
  const header = nodeHeader(node, detail);
  // The trees of an ensemble have no working.
  if (!detail.working) return [header, el("p", `Here this tree adds ${answerText(node.value)}.`)];
  const { verdict, sums } = workingParts(node, detail.working, store);
  const counts = node.distribution ? classCounts(node, palette) : null;
  const standing = el(
    "section.standing",
    detail.label === null ? meanAgainstAll(detail, model) : rateAgainstAll(detail, model, palette),
  );
  if (isTextbook(model)) return [header, verdict, counts, sums, standing];
  return [
    header,
    standing,
    model.classes?.length > 2 && counts,
    node.children > 0 && branchTable(node, store),
    foldedWorking([verdict, sums]),
  ];
}

function nodeHeader(node, { rule, rows, share, value }) {
  const title = node.children ? `Split on ${node.feature}` : `Leaf: ${answerText(value)}`;
  const rowsText = counted(rows, "training row");
  const who = rule.length
    ? `${rowsText}, ${percent(share)} of all, where`
    : `The root, with all ${rowsText}`;
  return el("header", el("h2", title), el("p.hint", who), conditionList(rule));
}

export function conditionList(rule) {
  const items = rule.map((condition) => el("li", withMathSigns(condition)));
  return el("ul.conditions", items);
}

function foldedWorking(working) {
  function ontoggle(event) {
    wantsWorking = event.target.open;
  }
  const summary = el("summary", "Show the working");
  return el("details", { open: wantsWorking, ontoggle }, summary, el("div.working", working));
}

function meanAgainstAll({ id, value, rate, overall }, model) {
  const against = id === ROOT ? "" : `, against ${number(overall)} for all rows`;
  return [
    answerBox(`Answer for ${model.target}`, answerText(value)),
    el("p", `Its own rows have a mean of ${number(rate)}${against}.`),
  ];
}

function rateAgainstAll(detail, model, palette) {
  const { id, label, probability, rate, overall, lift } = detail;
  const ownRows = `These rows: ${count(detail.count)} of ${count(detail.rows)}`;
  const own = [
    answerBox(`${probabilityName(model)} that ${model.target} is ${label}`, percent(probability)),
    labelledMeter(ownRows, percent(rate), rate, palette.color(label)),
  ];
  if (id === ROOT) return own;
  return [
    own,
    labelledMeter("All rows", percent(overall), overall, "var(--line-strong)"),
    lift !== null && el("p", el("b", times(lift)), " the rate of all rows"),
  ];
}

function branchTable(node, store) {
  const { positive } = store.model;
  const toRow = (child) =>
    tableRow(
      withMathSigns(child.condition.text) + store.orUnknown(child),
      count(child.rows),
      positive ? percent(child.probabilities[positive]) : answerText(child.value),
    );
  const headings = ["Branch", "Rows", answerHeading(store.model)];
  return shortTable(headings, store.childrenOf(node.id), toRow, FIRST_ROWS);
}

function answerHeading({ positive, classes }) {
  if (positive) return `P(${positive})`;
  return classes ? "Class" : "Answer";
}

function classCounts(node, palette) {
  const toRow = ([label, rows]) => {
    const share = rows / node.rows;
    const bar = meter(share, palette.color(label));
    return tableRow(palette.labelled(label), bar, count(rows), percent(share));
  };
  const headings = ["Class", "", "Rows", "Share"];
  const grid = shortTable(headings, largestFirst(node.distribution), toRow, FIRST_ROWS);
  return el("section", el("h3", "Counts"), grid);
}
