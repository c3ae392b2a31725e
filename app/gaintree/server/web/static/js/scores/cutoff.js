// Choosing the probability from which to act, over the gains and ROC curves. A "stop" is one of an
// evaluation's cut-offs: a threshold, and what it flags. They come with the highest first.

import { alertBox, attempt } from "../alerts.js";
import { Chart } from "../chart.js";
import { el, fill } from "../dom.js";
import { count, percent, times } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { trainAgain } from "../train/again.js";
import { sum } from "../util.js";
import { button, card, definitionList, field } from "../widgets.js";

const DEFAULT_THRESHOLD = 0.5;
const NOTHING_FLAGGED = {
  threshold: 1,
  flagged: 0,
  recall: 0,
  false_positive_rate: 0,
  precision: null,
};
const MOST_ROUNDED_OFF = 0.02; // of a threshold
const MOST_DECIMALS = 11;

const chosenThresholds = new Map(); // by model, so that one outlasts a look at another view

/** The cut-off that the form, scored files and exports use. Null leaves it to the model. */
export class Cutoff {
  #watchers = [];

  constructor(model) {
    this.model = model;
  }

  get value() {
    return chosenThresholds.get(this.model.id) ?? null;
  }

  /** Keep a threshold, or null, and call the watchers. */
  choose(threshold) {
    chosenThresholds.set(this.model.id, threshold);
    for (const watcher of this.#watchers) watcher();
  }

  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** A line that names the cut-off for as long as there is one. */
  note() {
    const line = el("p.cutoff-note");
    const update = () => {
      const { positive } = this.model;
      const threshold = this.value ?? this.model.threshold;
      if (threshold == null) line.replaceChildren();
      else fill(line, `Cut-off: ${positive} from a probability of ${exactPercent(threshold)}.`);
    };
    this.watch(update);
    update();
    return line;
  }
}

export function cutoffCard(model, cutoff) {
  const { evaluation, positive } = model;
  const offered = evaluation?.leaf_cutoffs ?? evaluation?.cutoffs ?? [];
  if (offered.length < 2) return null;
  // A model that seldom finds its class the likelier may flag nothing, so that is a stop too.
  const sliderStops = [NOTHING_FLAGGED, ...offered];
  const curveStops = [NOTHING_FLAGGED, ...evaluation.cutoffs];
  const curves = [
    recallCurve("Gains", curveStops, positive, { xName: "Rows flagged", xKey: "flagged" }),
    recallCurve("ROC", curveStops, positive, {
      xName: "Others flagged wrongly",
      xKey: "false_positive_rate",
    }),
  ];
  const summary = el("div", { role: "status" });
  const alert = alertBox();
  const canFlagNothing = offered[0].threshold < 1;
  const slider = el("input", {
    type: "range",
    min: canFlagNothing ? 0 : 1,
    max: sliderStops.length - 1,
    oninput: () => show(roundThreshold(sliderStops, slider.valueAsNumber)),
    onchange: () => cutoff.choose(roundThreshold(sliderStops, slider.valueAsNumber)),
  });
  const reset = button("Back to the model's own", () => cutoff.choose(null));
  const buildIn = button("Train again with it built in", () =>
    attempt(buildIn, alert, () => trainAgain(model, { threshold: cutoff.value, positive }, buildIn)),
  );

  function show(threshold) {
    const index = sliderStops.findLastIndex((each) => each.threshold >= threshold);
    const stop = sliderStops[index];
    const thresholdText = exactPercent(threshold);
    for (const curve of curves) curve.mark(stop);
    slider.value = index;
    slider.ariaValueText = `${thresholdText}, which flags ${percent(stop.flagged)} of rows`;
    const rule = el("p", `Flag as “${positive}” from a probability of `, el("b", thresholdText));
    fill(summary, rule, expectedCounts(stop, evaluation));
  }

  function update() {
    show(cutoff.value ?? model.threshold ?? DEFAULT_THRESHOLD);
    reset.hidden = cutoff.value === null;
    buildIn.hidden = reset.hidden || mayOnlyPredict();
  }

  cutoff.watch(update);
  update();
  const about =
    `What to expect of ${count(evaluation.rows)} rows, judged on unseen ones. ` +
    "The form, scored files, exports and the command follow it.";
  const controls = el(
    "div.stack",
    field("Flag fewer or more rows", slider),
    summary,
    el("div.actions", reset, buildIn),
  );
  const charts = curves.map(({ element }) => element);
  return card("Cut-off", el("p.hint", about), el("div.cutoff", controls, charts), alert);
}

/** A stop's threshold, rounded down to as few decimals as still flag the same rows. */
function roundThreshold(stops, index) {
  const { threshold } = stops[index];
  const nextThreshold = stops[index + 1]?.threshold ?? -Infinity;
  const tooLow = Math.max(nextThreshold, (1 - MOST_ROUNDED_OFF) * threshold);
  for (let decimals = 2; decimals <= MOST_DECIMALS; decimals++) {
    const rounded = Math.floor(threshold * 10 ** decimals) / 10 ** decimals;
    if (rounded > tooLow && rounded <= threshold) return rounded;
  }
  return threshold;
}

function exactPercent(threshold) {
  return `${Number((100 * threshold).toPrecision(10))}%`;
}

/** Recall against another figure of each stop. `mark` moves a dot to a stop. */
function recallCurve(title, stops, positive, { xName, xKey }) {
  const yName = `Share of “${positive}” caught`;
  const chart = new Chart(`${title} curve`, percentAxis(xName), percentAxis(yName));
  const pointOf = (stop) => [stop[xKey], stop.recall];
  chart.line([pointOf(NOTHING_FLAGGED), [1, 1]], "reference");
  chart.line(stops.map(pointOf));
  const dot = chart.dot([0, 0], "mark");
  const element = el("figure", el("figcaption", title), chart.element);
  return { element, mark: (stop) => chart.move(dot, pointOf(stop)) };
}

function percentAxis(name) {
  return { name, ticks: [0, 0.25, 0.5, 0.75, 1], format: exactPercent };
}

function expectedCounts({ flagged, recall, precision, lift }, evaluation) {
  const allRows = sum(Object.values(evaluation.per_class).map(({ rows }) => rows));
  const positiveRows = evaluation.per_class[evaluation.positive].rows;
  const whenFlagged = precision === null ? "–" : `${percent(precision)} · ${times(lift)} lift`;
  const pairs = [
    ["Flagged", `${countAndPercent(flagged, allRows)} of rows`],
    ["Caught", `${countAndPercent(recall, positiveRows)} of ${count(positiveRows)}`],
    ["Missed", `${countAndPercent(1 - recall, positiveRows)} of ${count(positiveRows)}`],
    ["Right when flagged", whenFlagged],
  ];
  return definitionList(pairs, ".details");
}

function countAndPercent(share, total) {
  return `${count(Math.round(share * total))} · ${percent(share)}`;
}
