// Models side by side: their options, size and scores.

import { modelAddress, modelPath, requestJson } from "../api.js";
import { ask, toast } from "../dialog.js";
import { el } from "../dom.js";
import { ALGORITHM_NAMES, capitalized, count, dateTime, listed, modelTitle } from "../format.js";
import { field, scroller, select, table, tableRow } from "../widgets.js";
import {
  SCORES,
  kindText,
  mainScore,
  optionTextsByLabel,
  optionsText,
  sizeText,
  testedFeatures,
} from "./facts.js";

const MOST_OFFERED = 100;
const LONGEST_SEARCH = 200; // that the API takes
const BLANK = "–";

export function compareAddress(ids) {
  return `#/compare/${ids.map(encodeURIComponent).join("/")}`;
}

/** Offers the other models of the same target, the newest first. */
export async function chooseComparison(model) {
  const query = { search: model.target.slice(0, LONGEST_SEARCH), limit: MOST_OFFERED };
  const { items } = await requestJson("models", { query });
  const others = items.filter(({ id, target }) => id !== model.id && target === model.target);
  if (!others.length) {
    toast(`No other model predicts ${model.target} yet.`);
    return;
  }
  const entries = others.map((other) => [other.id, menuLabel(other)]);
  const menu = select({}, entries);
  const content = field("Other model", menu);
  if (await ask({ title: "Compare with another model", content, confirm: "Show both" })) {
    location.hash = compareAddress([menu.value, model.id]);
  }
}

function menuLabel(model) {
  return [modelTitle(model), kindText(model), optionsText(model)].filter(Boolean).join(" · ");
}

export async function compareView(ids) {
  const models = await Promise.all(ids.map((id) => requestJson(modelPath(id))));
  const rows = [
    sectionRow("Options", models),
    optionRows(models),
    sectionRow("Size", models),
    sizeRows(models),
    sectionRow("On unseen rows", models),
    scoreRows(models),
  ];
  const headings = models.map((model) => [
    el("a", { href: modelAddress(model.id) }, modelTitle(model)),
    el("small", dateTime(model.created_at)),
  ]);
  const grid = table([el("span.visually-hidden", "Figure"), ...headings], rows, ".comparison");
  const fileHashes = new Set(models.map((model) => model.data_sha256).filter(Boolean));
  return el(
    "div.medium.stack",
    el("div", el("h1", "Compare models"), el("p.hint", "Rows that differ are in bold.")),
    fileHashes.size > 1 &&
      el("p.warning", "They were trained on different files, so their scores may not compare."),
    el("div.card", scroller("Comparison", grid)),
  );
}

function sectionRow(title, models) {
  return el("tr", el("th.part", { colspan: models.length + 1, scope: "colgroup" }, title));
}

/** Null if no model has a text for the row. */
function comparisonRow(name, models, textOf) {
  const texts = models.map((model) => textOf(model) ?? BLANK);
  if (texts.every((text) => text === BLANK)) return null;
  const element = tableRow(name, ...texts);
  element.classList.toggle("differs", new Set(texts).size > 1);
  return element;
}

function optionRows(models) {
  const labels = new Set(models.flatMap((model) => [...optionTextsByLabel(model).keys()]));
  return [
    comparisonRow("Predicts", models, (model) => model.target),
    comparisonRow("Algorithm", models, (model) => ALGORITHM_NAMES[model.algorithm]),
    [...labels].map((label) =>
      comparisonRow(label, models, (model) => optionTextsByLabel(model).get(label)),
    ),
  ];
}

function sizeRows(models) {
  return [
    comparisonRow("Training rows", models, (model) => count(model.rows)),
    comparisonRow("Size", models, sizeText),
    comparisonRow("Depth", models, (model) => count(model.depth)),
    comparisonRow("Columns that matter most", models, mainColumnsText),
  ];
}

function scoreRows(models) {
  return [
    Object.entries(SCORES).map(([key, { name }]) =>
      comparisonRow(name, models, (model) => scoreText(model, key)),
    ),
    comparisonRow("95% interval", models, intervalText),
    comparisonRow("Scored by", models, ({ evaluation }) =>
      evaluation ? capitalized(evaluation.method) : null,
    ),
  ];
}

function mainColumnsText(model) {
  const features = testedFeatures(model).sort((a, b) => b.importance - a.importance);
  const names = features.map(({ name }) => name);
  return names.length ? listed(names, 3) : null;
}

function scoreText({ evaluation }, key) {
  const score = evaluation?.[key];
  return score == null ? null : SCORES[key].format(score);
}

function intervalText({ evaluation }) {
  if (!evaluation) return null;
  const { name, interval, format } = mainScore(evaluation);
  return interval ? `${name} ${interval.map(format).join(" to ")}` : null;
}
