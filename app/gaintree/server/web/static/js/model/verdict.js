// Why a node tests the column that it does. Each sentence claims only what the figures bear out.

import { decimal, listed } from "../format.js";

const AVERAGE_SLACK = 1e-3; // as C4.5 allows
const RAISED = "pruning raised a subtree, whose test was chosen further down on fewer rows";
const MEASURES = {
  entropy: "information gain",
  gini: "drop in Gini impurity",
  squared_error: "drop in squared error",
};

export function verdict(node, model, criterion, show) {
  const winner = node.candidates.find(({ feature }) => feature === node.feature);
  const rivals = node.candidates.filter((candidate) => candidate !== winner);
  if (!winner) {
    const why = ["id3", "c45"].includes(model.algorithm) ? ` That happens when ${RAISED}.` : "";
    return `${node.feature} has no gain on record for these rows.${why}`;
  }
  if (!rivals.length) return `${winner.feature} wins as the only column with a usable split here.`;
  const margin = criterion === "entropy" ? 1e-9 : 1e-9 * node.impurity;
  const contest = { winner, rivals, model, margin, show, measure: MEASURES[criterion] };
  if (model.algorithm === "c45") return byGainRatio(contest);
  return model.algorithm === "auto" ? byWorth(contest) : byGain(contest);
}

function byGain({ winner, rivals, model, margin, show, measure }) {
  const [best] = rivals;
  if (best.gain > winner.gain + margin) {
    const why =
      model.algorithm === "id3" && model.options.prune ? ` That happens when ${RAISED}.` : "";
    return `${winner.feature} is tested though ${best.feature} gains more on these rows.${why}`;
  }
  const tied = rivals.filter(({ gain }) => gain >= winner.gain - margin);
  if (tied.length) return tie(winner, tied, model, `${measure}, ${show(winner.gain)}`);
  return (
    `${winner.feature} wins with the greatest ${measure}: ${show(winner.gain)}, ` +
    `against ${show(best.gain)} for ${best.feature}.`
  );
}

function byGainRatio({ winner, rivals, model, margin }) {
  const average = rivals.reduce((sum, { gain }) => sum + gain, winner.gain) / (rivals.length + 1);
  const qualifies = ({ gain }) => gain >= average - AVERAGE_SLACK;
  const higher = rivals.filter((rival) => rival.gain_ratio > winner.gain_ratio + margin);
  if (!qualifies(winner) || higher.some(qualifies)) {
    const orElse = model.options.prune ? RAISED : "it was a near tie";
    return (
      "C4.5 takes the greatest gain ratio among the columns of at least average gain. " +
      `By these figures that is not ${winner.feature}: either a column with very many values ` +
      `was left out of the average, or ${orElse}.`
    );
  }
  const ratio = decimal(winner.gain_ratio);
  const measure = `gain ratio, ${ratio}, among the columns of at least average gain`;
  const tied = rivals.filter(
    (rival) => qualifies(rival) && rival.gain_ratio >= winner.gain_ratio - margin,
  );
  if (tied.length) return tie(winner, tied, model, measure);
  const passed = higher.length
    ? ` The ratio is higher for ${names(higher)}, but the gain is below average.`
    : "";
  return `${winner.feature} wins with the greatest ${measure}.${passed}`;
}

function byWorth({ winner, rivals, margin, show, measure }) {
  const [best] = rivals;
  const rule =
    "Auto discounts what a column gains by chance, and on most tables learns from a forest's answers";
  if (best.gain > winner.gain + margin) {
    return (
      `${winner.feature} wins though ${best.feature} has a greater ${measure}: ` +
      `${show(best.gain)} against ${show(winner.gain)}. ${rule}, so the top gain need not win.`
    );
  }
  const standing =
    best.gain < winner.gain - margin
      ? `has the greatest ${measure}: ${show(winner.gain)}, against ${show(best.gain)} for`
      : `shares the greatest ${measure}, ${show(winner.gain)}, with`;
  return `${winner.feature} wins, and ${standing} ${best.feature}. ${rule}.`;
}

function tie(winner, tied, model, measure) {
  const place = ({ feature }) => model.features.findIndex(({ name }) => name === feature);
  const isLeftmost = tied.every((rival) => place(rival) > place(winner));
  const ending = isLeftmost ? ", and wins as the leftmost column" : "";
  return `${winner.feature} ties with ${names(tied)} for the greatest ${measure}${ending}.`;
}

function names(candidates) {
  return listed(candidates.map(({ feature }) => feature));
}
