// What is shown of the chosen node: the segment first, or for a textbook's tree the working.

import { el } from "../dom.js";
import { answer, count, counted, number, percent, signs, times } from "../format.js";
import { isTextbook } from "../learners.js";
import { probabilityName, ranked } from "../tree/palette.js";
import { compared, meter, row, shortTable } from "../widgets.js";
import { workingParts } from "./working.js";

const FIRST_ROWS = 8;

let wantsWorking = false; // once opened, it stays open from node to node

export function nodePanel(node, detail, store, palette) {
  const { model } = store;
  const top = heading(node, detail);
  if (!detail.working) return [top, el("p", `Here this tree adds ${answer(node.value)}.`)];
  const working = workingParts(node, detail.working, store);
  const classes = node.distribution && el("section", el("h3", "Counts"), counts(node, palette));
  const standing = el("section.standing", comparison(detail, model, palette));
  if (isTextbook(model)) return [top, working[0], classes, working.slice(1), standing];
  const ontoggle = ({ target }) => (wantsWorking = target.open);
  return [
    top,
    standing,
    model.classes?.length > 2 && classes,
    node.children > 0 && branches(node, store),
    el(
      "details",
      { open: wantsWorking, ontoggle },
      el("summary", "Show the working"),
      el("div.working", working),
    ),
  ];
}

function heading(node, { rule, rows, share, value }) {
  const title = node.children ? `Split on ${node.feature}` : `Leaf: ${answer(value)}`;
  const many = counted(rows, "training row");
  const who = rule.length
    ? `${many}, ${percent(share)} of all, where`
    : `The root, with all ${many}`;
  return el("header", el("h2", title), el("p.hint", who), conditions(rule));
}

export function conditions(rule) {
  return el(
    "ul.conditions",
    rule.map((each) => el("li", signs(each))),
  );
}

function comparison(detail, model, palette) {
  const { id, label, probability, value, rate, overall, lift, rows } = detail;
  const said = (name, figure) => el("p.answer", el("small", name), el("strong", figure));
  if (label === null) {
    const spread = `Its own rows have a mean of ${number(rate)}`;
    return [
      said(`Answer for ${model.target}`, answer(value)),
      el("p", id ? `${spread}, against ${number(overall)} for all rows.` : `${spread}.`),
    ];
  }
  const own = `These rows: ${count(detail.count)} of ${count(rows)}`;
  return [
    said(`${probabilityName(model)} that ${model.target} is ${label}`, percent(probability)),
    compared(own, percent(rate), rate, palette.color(label)),
    id > 0 && compared("All rows", percent(overall), overall, "var(--line-strong)"),
    id > 0 && lift !== null && el("p", el("b", times(lift)), " the rate of all rows"),
  ];
}

function branches(node, store) {
  const { positive, classes } = store.model;
  const toRow = (child) =>
    row(
      signs(child.condition.text) + store.orUnknown(child),
      count(child.rows),
      positive ? percent(child.probabilities[positive]) : answer(child.value),
    );
  const headings = ["Branch", "Rows", positive ? `P(${positive})` : classes ? "Class" : "Answer"];
  return shortTable(headings, store.childrenOf(node.id), toRow, FIRST_ROWS);
}

function counts(node, palette) {
  const toRow = ([label, rows]) => {
    const share = rows / node.rows;
    const bar = meter(share, palette.color(label));
    return row(palette.labelled(label), bar, count(rows), percent(share));
  };
  return shortTable(["Class", "", "Rows", "Share"], ranked(node.distribution), toRow, FIRST_ROWS);
}
