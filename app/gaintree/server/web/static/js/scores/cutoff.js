// Choosing the probability from which to act, over the gains and ROC curves.

import { Chart } from "../chart.js";
import { el, fill } from "../dom.js";
import { count, percent, times } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { trainAgain } from "../train/again.js";
import { alertBox, attempt, button, card, field, figures } from "../widgets.js";

const LIKELIER = 0.5;
const chosen = new Map(); // by model, so that it is still there after a look at another view

/** The cut-off that the form, scored files and exports use. Null leaves it to the model. */
export class Cutoff {
  #watchers = [];

  constructor(model) {
    this.model = model;
  }

  get value() {
    return chosen.get(this.model.id) ?? null;
  }

  set value(threshold) {
    chosen.set(this.model.id, threshold);
    for (const watcher of this.#watchers) watcher();
  }

  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** A line that names the cut-off for as long as there is one. */
  note() {
    const line = el("p.cutoff-note");
    const update = () => {
      const threshold = this.value ?? this.model.threshold ?? null;
      const text = `Cut-off: ${this.model.positive} from a probability of ${inFull(threshold)}.`;
      fill(line, threshold !== null && text);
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
  // The first stop flags nothing, as a model may that seldom finds its class the likelier.
  const nothing = { threshold: 1, flagged: 0, recall: 0, false_positive_rate: 0, precision: null };
  const [stops, points] = [offered, evaluation.cutoffs].map((each) => [nothing, ...each]);
  const curves = [
    curve("Gains", "Rows flagged", points, (stop) => stop.flagged, positive),
    curve("ROC", "Others flagged wrongly", points, (stop) => stop.false_positive_rate, positive),
  ];
  const [counts, alert] = [el("div", { role: "status" }), alertBox()];
  const slider = el("input", {
    type: "range",
    min: offered[0].threshold < 1 ? 0 : 1,
    max: stops.length - 1,
    oninput: () => show(thresholdAt(stops, slider.valueAsNumber)),
    onchange: () => (cutoff.value = thresholdAt(stops, slider.valueAsNumber)),
  });
  const reset = button("Back to the model's own", () => (cutoff.value = null));
  const keep = button("Train again with it built in", () =>
    attempt(keep, alert, () => trainAgain(model, { threshold: cutoff.value }, keep)),
  );

  function show(threshold) {
    const at = stops.findLastIndex((stop, index) => !index || stop.threshold >= threshold);
    for (const { mark } of curves) mark(stops[at]);
    slider.value = at;
    slider.ariaValueText = `${inFull(threshold)}, which flags ${percent(stops[at].flagged)} of rows`;
    const rule = [`Flag as “${positive}” from a probability of `, el("b", inFull(threshold))];
    fill(counts, el("p", rule), outcome(stops[at], evaluation));
  }

  function update() {
    show(cutoff.value ?? model.threshold ?? LIKELIER);
    reset.hidden = cutoff.value === null;
    keep.hidden = reset.hidden || mayOnlyPredict();
  }

  cutoff.watch(update);
  update();
  const about =
    `What to expect of ${count(evaluation.rows)} rows, judged on unseen ones. ` +
    "The form, scored files, exports and the command follow it.";
  const control = el(
    "div.stack",
    field("Flag fewer or more rows", slider),
    counts,
    el("div.actions", reset, keep),
  );
  const charts = curves.map(({ element }) => element);
  return card("Cut-off", el("p.hint", about), el("div.cutoff", control, charts), alert);
}

/** The roundest number that flags the rows of a stop, and lies close under it. */
function thresholdAt(stops, at) {
  const { threshold } = stops[at];
  const least = Math.max(stops[at + 1]?.threshold ?? -1, 0.98 * threshold);
  for (let digits = 2; digits < 12; digits++) {
    const round = Math.floor(threshold * 10 ** digits) / 10 ** digits;
    if (round > least && round <= threshold) return round;
  }
  return threshold;
}

function inFull(threshold) {
  return `${Number((100 * threshold).toPrecision(10))}%`;
}

function curve(title, across, stops, toX, positive) {
  const axis = (name) => ({ name, ticks: [0, 0.25, 0.5, 0.75, 1], show: (x) => `${100 * x}%` });
  const chart = new Chart(`${title} curve`, axis(across), axis(`Share of “${positive}” caught`));
  const point = (stop) => [toX(stop), stop.recall];
  chart.line([point(stops[0]), [1, 1]], "reference");
  chart.line(stops.map(point));
  const dot = chart.dot([0, 0], "mark");
  const element = el("figure", el("figcaption", title), chart.element);
  return { element, mark: (stop) => chart.move(dot, point(stop)) };
}

function outcome({ flagged, recall, precision, lift }, { per_class: classes, positive }) {
  const all = Object.values(classes).reduce((sum, each) => sum + each.rows, 0);
  const { rows } = classes[positive];
  const part = (share, whole, of) =>
    `${count(Math.round(share * whole))} · ${percent(share)} ${of}`;
  return figures(
    [
      ["Flagged", part(flagged, all, "of rows")],
      ["Caught", part(recall, rows, `of ${count(rows)}`)],
      ["Missed", part(1 - recall, rows, `of ${count(rows)}`)],
      [
        "Right when flagged",
        precision === null ? "–" : `${percent(precision)} · ${times(lift)} lift`,
      ],
    ],
    ".details",
  );
}
