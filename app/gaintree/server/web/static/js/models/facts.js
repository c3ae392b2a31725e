// What tells one model from another: its options, its size and its score.

import { ALGORITHM_NAMES, counted, listed, number, percent } from "../format.js";
import { isEnsemble } from "../learners.js";
import { LABELS } from "../messages.js";
import { asText, optionsOf } from "../train/options.js";

const SAID_ELSEWHERE = ["target", "task", "algorithm"];
const IMBALANCED_SHARE = 2 / 3; // from this share of one class on, accuracy says little
const CHANCE_AUC = 0.5;

const threeDecimals = (value) => value?.toFixed(3) ?? "–";
const finePercent = (value) => percent(value, 1);

export const SCORES = {
  auc: { name: "AUC", format: threeDecimals },
  accuracy: { name: "Accuracy", format: finePercent },
  balanced_accuracy: { name: "Balanced accuracy", format: finePercent },
  average_precision: { name: "Average precision", format: threeDecimals },
  ks: { name: "KS", format: threeDecimals },
  log_loss: { name: "Log loss", format: threeDecimals },
  brier: { name: "Brier score", format: threeDecimals },
  r2: { name: "R²", format: threeDecimals },
  rmse: { name: "Root mean squared error", format: number },
  mae: { name: "Mean absolute error", format: number },
};

/** The score to judge a model by, with what a model that knows nothing would get. */
export function mainScore(evaluation) {
  const key = mainScoreKey(evaluation);
  return {
    key,
    ...SCORES[key],
    value: evaluation[key],
    interval: evaluation[`${key}_interval`],
    baseline: key === "auc" ? CHANCE_AUC : evaluation.baseline,
  };
}

function mainScoreKey(evaluation) {
  if (evaluation.auc != null && evaluation.baseline >= IMBALANCED_SHARE) return "auc";
  return "accuracy" in evaluation ? "accuracy" : "r2";
}

/** The columns that some split tests, and so a prediction needs. */
export function testedFeatures(model) {
  return model.features.filter((feature) => feature.required);
}

export function sizeText(model) {
  return isEnsemble(model) ? counted(model.trees, "tree") : counted(model.leaves, "leaf", "leaves");
}

export function kindText(model) {
  return `${ALGORITHM_NAMES[model.algorithm]} · ${counted(model.rows, "row")} · ${sizeText(model)}`;
}

/** The options that were chosen, as a map from each one's label to its value. */
export function optionTextsByLabel(model) {
  const chosen = Object.entries(optionsOf(model)).filter(([key]) => !SAID_ELSEWHERE.includes(key));
  return new Map(chosen.map(([key, value]) => [LABELS[key] ?? key, valueText(value)]));
}

export function optionsText(model) {
  return [...optionTextsByLabel(model)].map((pair) => pair.join(": ")).join(" · ");
}

function valueText(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return listed(value.map(asText), 6);
  if (value === "\t") return "Tab";
  if (value === " ") return "Space";
  return asText(value);
}
