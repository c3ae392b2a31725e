// What a model's summary says: its score, importances, confusions and notes.

import { el } from "../dom.js";
import { TYPES, count, counted, percent, sentence } from "../format.js";
import { plainly } from "../messages.js";
import { SCORES, mainScore } from "../models/facts.js";
import {
  card,
  compared,
  figures,
  meter,
  notesList,
  row,
  scroller,
  shortTable,
  table,
} from "../widgets.js";

const MOST_IN_MATRIX = 40;
const MOST_IN_NARROW_MATRIX = 4;
const LONGEST_LEVEL_LABEL = 5; // in a wide matrix, longer headings are turned on their side
const FIRST_ROWS = 8;
const BASELINES = {
  accuracy: "always the commonest class",
  auc: "guessing",
  r2: "always the mean",
};

export function scoreCard({ evaluation }) {
  if (!evaluation) return card("Score", el("p.hint", "This model was not scored on unseen rows."));
  const { key, name, value, show, baseline } = mainScore(evaluation);
  const ends = evaluation[`${key}_interval`];
  const others = Object.entries(SCORES)
    .filter(([other]) => other !== key && evaluation[other] != null)
    .map(([other, score]) => {
      const base = evaluation[other === "accuracy" ? "baseline" : `baseline_${other}`];
      const beside = base != null && el("small", `baseline ${score.show(base)} · `);
      return [score.name, [beside, score.show(evaluation[other])]];
    });
  if (ends) others.unshift(["95% interval", ends.map(show).join(" to ")]);
  return card(
    `${name} on unseen rows`,
    compared("This model", show(value), value ?? 0),
    compared(`Baseline: ${BASELINES[key]}`, show(baseline), baseline, "var(--line-strong)"),
    figures(others, ".details"),
    el("p.hint", `${sentence(evaluation.method)}, on ${counted(evaluation.rows, "row")}.`),
  );
}

export function importanceCard({ features }) {
  const sorted = features.toSorted((a, b) => b.importance - a.importance);
  const toRow = ({ name, type, importance, required }) =>
    row(
      [name, el("small", ` · ${TYPES[type]}`)],
      meter(importance / (sorted[0].importance || 1)),
      required ? percent(importance) : el("small", "unused"),
    );
  return card(
    "Importance",
    shortTable(["Column", "", "Share"], sorted, toRow, FIRST_ROWS),
    el("p.hint", "Each column's share of the impurity that the model removes."),
  );
}

export function confusionCard({ evaluation }) {
  if (!evaluation?.confusion_matrix) return null;
  const { labels, counts } = evaluation.confusion_matrix;
  if (labels.length > MOST_IN_MATRIX) return commonestMistakes(labels, counts);
  const named = (label) => el("span", { title: label }, label);
  const rows = labels.map((label, actual) => {
    const total = counts[actual].reduce((sum, each) => sum + each, 0);
    const cells = counts[actual].map((each, answered) => cell(each, total, answered === actual));
    const recall = el("td", total ? percent(counts[actual][actual] / total) : "–");
    return el("tr", el("th", { scope: "row" }, named(label)), cells, recall);
  });
  const headings = [el("span.unseen", "True class"), ...labels.map(named), "Recall"];
  const atCutoff = evaluation.positive ? ", at the model's own cut-off" : "";
  const section = card(
    "Confusion matrix",
    scroller("Confusion matrix", table(headings, rows, ".matrix")),
    el("p.hint", `A row for each true class, and a column for each answer${atCutoff}.`),
  );
  const isWide = labels.length > MOST_IN_NARROW_MATRIX;
  const isWordy = labels.some((label) => label.length > LONGEST_LEVEL_LABEL);
  section.classList.toggle("wide", isWide);
  section.classList.toggle("wordy", isWide && isWordy);
  return section;
}

function cell(rows, total, isRight) {
  if (!rows) return el("td.none", "0");
  const tint = `var(${isRight ? "--accent" : "--danger"}) ${8 + (37 * rows) / total}%`;
  return el(
    "td",
    { style: { background: `color-mix(in srgb, ${tint}, transparent)` } },
    count(rows),
  );
}

function commonestMistakes(labels, counts) {
  const mistakes = [];
  counts.forEach((answers, actual) => {
    answers.forEach((rows, answered) => {
      if (rows && actual !== answered) mistakes.push([labels[actual], labels[answered], rows]);
    });
  });
  mistakes.sort((a, b) => b[2] - a[2]);
  const toRow = ([actual, answered, rows]) => row(`${actual} → ${answered}`, count(rows));
  return card(
    "Commonest confusions",
    shortTable(["True class → answer", "Rows"], mistakes, toRow, FIRST_ROWS),
    el("p.hint", `${count(labels.length)} classes are too many to draw as a matrix.`),
  );
}

export function notesCard({ notes, ignored }) {
  if (!notes.length && !ignored.length) return null;
  const toRow = ({ name, reason }) => row(name, sentence(plainly(reason)));
  const left = shortTable(["Ignored column", "Why"], ignored, toRow, FIRST_ROWS);
  left.classList.add("prose");
  return card("Notes", notesList(notes), ignored.length > 0 && left);
}
