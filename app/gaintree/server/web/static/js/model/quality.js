// What a model's summary says: its size, score, importances, confusions and notes.

import { el } from "../dom.js";
import { TYPES, count, counted, number, percent, sentence } from "../format.js";
import { card, meter, row, scroller, shortTable, table } from "../widgets.js";

const MOST_IN_MATRIX = 40;
const MOST_IN_NARROW_MATRIX = 4;
const LONGEST_LEVEL_LABEL = 5; // in a wide matrix, longer headings are turned on their side
const FIRST_ROWS = 8;

/** The main score, and how it is written. */
function mainScore(evaluation) {
  if ("accuracy" in evaluation) {
    return { name: "Accuracy", value: evaluation.accuracy, show: (share) => percent(share, 1) };
  }
  return { name: "R²", value: evaluation.r2, show: (r2) => r2?.toFixed(3) ?? "–" };
}

function figures(pairs, style) {
  return el(
    `dl${style}`,
    pairs.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );
}

export function headline({ evaluation, rows, leaves, depth }) {
  const pairs = Object.entries({ Rows: count(rows), Leaves: count(leaves), Depth: count(depth) });
  if (evaluation) {
    const { name, value, show } = mainScore(evaluation);
    pairs.unshift([name, show(value)], ["Baseline", show(evaluation.baseline)]);
  }
  return figures(pairs, ".headline");
}

export function scoreCard({ evaluation }) {
  if (!evaluation) return card("Score", el("p.hint", "This model was not scored on unseen rows."));
  const { name, value, show } = mainScore(evaluation);
  const isClasses = "accuracy" in evaluation;
  const bar = (label, score, color) =>
    el("div.compared", el("span", label), el("b", show(score)), meter(score ?? 0, color));
  const baseline = `Baseline: always ${isClasses ? "the commonest class" : "the mean"}`;
  return card(
    `${name} on unseen rows`,
    bar("This tree", value),
    bar(baseline, evaluation.baseline, "var(--line-strong)"),
    figures(isClasses ? classFigures(evaluation) : errorFigures(evaluation), ".details"),
    el("p.hint", `${sentence(evaluation.method)}, on ${counted(evaluation.rows, "row")}.`),
  );
}

function classFigures({ accuracy_interval: interval, balanced_accuracy: balanced, log_loss, auc }) {
  return [
    ["95% interval", interval.map((end) => percent(end, 1)).join(" to ")],
    ["Balanced accuracy", percent(balanced, 1)],
    ["Log loss", log_loss.toFixed(3)],
    ...(auc === null ? [] : [["AUC", auc.toFixed(3)]]),
  ];
}

function errorFigures({ rmse, baseline_rmse: baseline, mae }) {
  return [
    ["Root mean squared error", number(rmse)],
    ["The same for the baseline", number(baseline)],
    ["Mean absolute error", number(mae)],
  ];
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
    el("p.hint", "Each column's share of the impurity that the tree removes."),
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
  const section = card(
    "Confusion matrix",
    scroller("Confusion matrix", table(headings, rows, ".matrix")),
    el("p.hint", "A row for each true class, and a column for each answer."),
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
  const toRow = ({ name, reason }) => row(name, sentence(reason));
  const left = shortTable(["Ignored column", "Why"], ignored, toRow, FIRST_ROWS);
  left.classList.add("prose");
  return card(
    "Notes",
    el(
      "ul.notes",
      notes.map((note) => el("li", note)),
    ),
    ignored.length > 0 && left,
  );
}
