// What a model's summary says: its score, importances, confusions and notes.

import { el } from "../dom.js";
import { TYPE_NAMES, capitalized, count, counted, percent } from "../format.js";
import { reworded } from "../messages.js";
import { SCORES, mainScore } from "../models/facts.js";
import { sum } from "../util.js";
import {
  card,
  definitionList,
  labelledMeter,
  meter,
  notesList,
  scroller,
  shortTable,
  table,
  tableRow,
} from "../widgets.js";

const MOST_IN_MATRIX = 40;
const MOST_IN_NARROW_MATRIX = 4;
const LONGEST_HORIZONTAL_LABEL = 5; // in a wide matrix, longer headings are turned on their side
const TINT = { lightest: 8, deepest: 45 }; // percent
const FIRST_ROWS = 8;
const BASELINES = {
  accuracy: "always the commonest class",
  auc: "guessing",
  r2: "always the mean",
};

export function scoreCard({ evaluation }) {
  if (!evaluation) return card("Score", el("p.hint", "This model was not scored on unseen rows."));
  const { key, name, value, format, baseline, interval } = mainScore(evaluation);
  const otherKeys = Object.keys(SCORES).filter(
    (other) => other !== key && evaluation[other] != null,
  );
  const details = otherKeys.map((other) => [
    SCORES[other].name,
    scoreWithBaseline(evaluation, other),
  ]);
  if (interval) details.unshift(["95% interval", interval.map(format).join(" to ")]);
  return card(
    `${name} on unseen rows`,
    labelledMeter("This model", format(value), value ?? 0),
    labelledMeter(`Baseline: ${BASELINES[key]}`, format(baseline), baseline, "var(--line-strong)"),
    definitionList(details, ".details"),
    el("p.hint", `${capitalized(evaluation.method)}, on ${counted(evaluation.rows, "row")}.`),
  );
}

function scoreWithBaseline(evaluation, key) {
  const { format } = SCORES[key];
  const baseline = key === "accuracy" ? evaluation.baseline : evaluation[`baseline_${key}`];
  return [
    baseline != null && el("small", `baseline ${format(baseline)} · `),
    format(evaluation[key]),
  ];
}

export function importanceCard({ features }) {
  const sorted = features.toSorted((a, b) => b.importance - a.importance);
  const toRow = ({ name, type, importance, required }) =>
    tableRow(
      [name, el("small", ` · ${TYPE_NAMES[type]}`)],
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
  const withTooltip = (label) => el("span", { title: label }, label);
  const rows = labels.map((label, actual) => {
    const total = sum(counts[actual]);
    const cells = counts[actual].map((each, predicted) =>
      matrixCell(each, total, predicted === actual),
    );
    const recall = el("td", total ? percent(counts[actual][actual] / total) : "–");
    return el("tr", el("th", { scope: "row" }, withTooltip(label)), cells, recall);
  });
  const headings = [el("span.visually-hidden", "True class"), ...labels.map(withTooltip), "Recall"];
  const atCutoff = evaluation.positive ? ", at the model's own cut-off" : "";
  const section = card(
    "Confusion matrix",
    scroller("Confusion matrix", table(headings, rows, ".matrix")),
    el("p.hint", `A row for each true class, and a column for each answer${atCutoff}.`),
  );
  const isWide = labels.length > MOST_IN_NARROW_MATRIX;
  const isWordy = labels.some((label) => label.length > LONGEST_HORIZONTAL_LABEL);
  section.classList.toggle("wide", isWide);
  section.classList.toggle("wordy", isWide && isWordy);
  return section;
}

/** The greater its share of the row's total, the deeper its colour. */
function matrixCell(rows, total, isRight) {
  if (!rows) return el("td.none", "0");
  const color = isRight ? "var(--accent)" : "var(--danger)";
  const opacity = TINT.lightest + ((TINT.deepest - TINT.lightest) * rows) / total;
  const background = `color-mix(in srgb, ${color} ${opacity}%, transparent)`;
  return el("td", { style: { background } }, count(rows));
}

function commonestMistakes(labels, counts) {
  const mistakes = [];
  for (const [actual, answers] of counts.entries()) {
    for (const [predicted, rows] of answers.entries()) {
      if (rows > 0 && actual !== predicted) mistakes.push({ actual, predicted, rows });
    }
  }
  mistakes.sort((a, b) => b.rows - a.rows);
  const toRow = ({ actual, predicted, rows }) =>
    tableRow(`${labels[actual]} → ${labels[predicted]}`, count(rows));
  return card(
    "Commonest confusions",
    shortTable(["True class → answer", "Rows"], mistakes, toRow, FIRST_ROWS),
    el("p.hint", `${count(labels.length)} classes are too many to draw as a matrix.`),
  );
}

export function notesCard({ notes, ignored }) {
  if (!notes.length && !ignored.length) return null;
  const toRow = ({ name, reason }) => tableRow(name, capitalized(reworded(reason)));
  const ignoredTable = shortTable(["Ignored column", "Why"], ignored, toRow, FIRST_ROWS);
  ignoredTable.classList.add("prose");
  return card("Notes", notesList(notes.map(reworded)), ignored.length > 0 && ignoredTable);
}
