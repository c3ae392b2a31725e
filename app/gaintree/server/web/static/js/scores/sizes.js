// Size against score, and training again at another size or as an ensemble.

import { alertBox, attempt } from "../alerts.js";
import { Chart, axisOver, chartLegend } from "../chart.js";
import { el } from "../dom.js";
import { axisPercent, count, counted, number } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { mainScore } from "../models/facts.js";
import { trainAgain } from "../train/again.js";
import { button, card } from "../widgets.js";

const MOST_TICKS = 8;
const AS_ENSEMBLE = { algorithm: "boosting", max_leaves: null, max_depth: null };

export function sizesCard(model) {
  const { sizes, ensemble } = model.evaluation ?? {};
  if (!sizes?.length) return null;
  const score = mainScore(model.evaluation);
  if (score.value === null) return null;
  const alert = alertBox();
  const buttons = el("div.sizes", { role: "group", "aria-label": "Train again" });

  function trainWith(changes) {
    attempt(buttons, alert, () => trainAgain(model, changes, buttons));
  }

  function addButton(label, value, changes) {
    const content = [label, " ", el("small", score.format(value))];
    buttons.append(button(content, () => trainWith(changes)));
  }

  const mayTrain = !mayOnlyPredict();
  const points = sizes.map((size) => [Math.log2(size.leaves), size[score.key]]);
  const ownPoint = [Math.log2(model.leaves), score.value];
  const chart = chartOver([...points, ownPoint], ensemble[score.key], score);
  chart.line(points);
  for (const [index, size] of sizes.entries()) {
    const label = counted(size.leaves, "leaf", "leaves");
    const dot = chart.dot(points[index], "dot", `${label}: ${score.format(size[score.key])}`);
    if (!mayTrain) continue;
    const changes = { max_leaves: size.leaves };
    dot.classList.add("choice");
    dot.addEventListener("click", () => trainWith(changes));
    addButton(label, size[score.key], changes);
  }
  chart.dot(ownPoint, "mark");
  addButton("Boosting", ensemble[score.key], AS_ENSEMBLE);
  const legend = chartLegend({
    mark: "This tree",
    dot: "Best tree of a size",
    reference: "The ensemble that taught it",
  });
  const about = el("p.hint", "Train again at another size, or as an ensemble:");
  return card("Size against score", chart.element, legend, mayTrain && [about, buttons], alert);
}

/** A chart with room for these points, and a level line at the ensemble's score. */
function chartOver(points, ensembleScore, { key, name }) {
  const xAxis = leavesAxis(points.map(([x]) => x));
  const scores = [...points.map(([, y]) => y), ensembleScore];
  const yAxis = axisOver(name, scores, key === "accuracy" ? axisPercent : number);
  const chart = new Chart(`${name} by the number of leaves`, xAxis, yAxis);
  const leftEnd = [xAxis.ticks[0], ensembleScore];
  const rightEnd = [xAxis.ticks.at(-1), ensembleScore];
  chart.line([leftEnd, rightEnd], "reference");
  return chart;
}

/** In log₂ of the leaves: each tick doubles them, or more if there would be too many ticks. */
function leavesAxis(exponents) {
  const first = Math.floor(Math.min(...exponents));
  const last = Math.ceil(Math.max(...exponents));
  const step = Math.ceil((last - first + 1) / MOST_TICKS);
  const length = Math.ceil((last - first) / step) + 1;
  const ticks = Array.from({ length }, (_, index) => first + index * step);
  return { name: "Leaves", ticks, format: (exponent) => count(2 ** exponent) };
}
