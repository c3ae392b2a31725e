// What tells one model from another: its options, its size and its score.

import { ALGORITHMS, counted, listed, number, percent } from "../format.js";
import { isEnsemble } from "../learners.js";
import { LABELS } from "../messages.js";
import { optionsOf } from "../train/again.js";
import { asText } from "../train/options.js";

const SAID_ELSEWHERE = ["target", "task", "algorithm"];
const LOPSIDED = 2 / 3; // from this share of one class on, accuracy says little

const decimals = (value) => value?.toFixed(3) ?? "–";
const share = (value) => percent(value, 1);
export const SCORES = {
  auc: { name: "AUC", show: decimals },
  accuracy: { name: "Accuracy", show: share },
  balanced_accuracy: { name: "Balanced accuracy", show: share },
  average_precision: { name: "Average precision", show: decimals },
  ks: { name: "KS", show: decimals },
  log_loss: { name: "Log loss", show: decimals },
  brier: { name: "Brier score", show: decimals },
  r2: { name: "R²", show: decimals },
  rmse: { name: "Root mean squared error", show: number },
  mae: { name: "Mean absolute error", show: number },
};

/** The score to judge a model by, with what a model that knows nothing would get. */
export function mainScore(evaluation) {
  let key = "accuracy" in evaluation ? "accuracy" : "r2";
  if (evaluation.auc != null && evaluation.baseline >= LOPSIDED) key = "auc";
  const baseline = key === "auc" ? 0.5 : evaluation.baseline;
  return { key, ...SCORES[key], value: evaluation[key], baseline };
}

export function sizeText(model) {
  return isEnsemble(model) ? counted(model.trees, "tree") : counted(model.leaves, "leaf", "leaves");
}

export function kindText(model) {
  return `${ALGORITHMS[model.algorithm]} · ${counted(model.rows, "row")} · ${sizeText(model)}`;
}

/** The options that were chosen, as a map from each one's label to its value. */
export function chosenTexts(model) {
  const chosen = Object.entries(optionsOf(model)).filter(([key]) => !SAID_ELSEWHERE.includes(key));
  return new Map(chosen.map(([key, value]) => [LABELS[key] ?? key, valueText(value)]));
}

export function optionsText(model) {
  return [...chosenTexts(model)].map((pair) => pair.join(": ")).join(" · ");
}

function valueText(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return listed(value, 6);
  return value === "\t" ? "Tab" : value === " " ? "Space" : asText(value);
}
