// Size against score, and training again at another size or as an ensemble.

import { Chart, axisOver, chartKey } from "../chart.js";
import { el } from "../dom.js";
import { count, counted, number } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { mainScore } from "../models/facts.js";
import { trainAgain } from "../train/again.js";
import { alertBox, attempt, button, card } from "../widgets.js";

const MOST_TICKS = 8;

export function sizesCard(model) {
  const { sizes, ensemble } = model.evaluation ?? {};
  if (!sizes?.length) return null;
  const { key, name, value, show } = mainScore(model.evaluation);
  if (value === null) return null;
  const alert = alertBox();
  const buttons = el("div.sizes", { role: "group", "aria-label": "Train again" });
  const again = (changes) => attempt(buttons, alert, () => trainAgain(model, changes, buttons));
  const offer = (label, score, changes) => {
    const control = button([label, " ", el("small", show(score))], () => again(changes));
    buttons.append(control);
  };

  const points = sizes.map((size) => [Math.log2(size.leaves), size[key]]);
  const own = [Math.log2(model.leaves), value];
  const scores = [...points.map(([, score]) => score), value, ensemble[key]];
  const x = leavesAxis([...points, own].map(([power]) => power));
  const y = axisOver(
    name,
    scores,
    key === "accuracy" ? (tick) => `${number(100 * tick)}%` : number,
  );
  const chart = new Chart(`${name} by the number of leaves`, x, y);
  const ends = [x.ticks[0], x.ticks.at(-1)];
  chart.line(
    ends.map((end) => [end, ensemble[key]]),
    "reference",
  );
  chart.line(points);
  sizes.forEach((size, at) => {
    const [label, changes] = [counted(size.leaves, "leaf", "leaves"), { max_leaves: size.leaves }];
    const dot = chart.dot(points[at], "dot", `${label}: ${show(size[key])}`);
    if (mayOnlyPredict()) return;
    dot.classList.add("choice");
    dot.addEventListener("click", () => again(changes));
    offer(label, size[key], changes);
  });
  chart.dot(own, "mark");
  offer("Boosting", ensemble[key], { algorithm: "boosting", max_leaves: null, max_depth: null });
  const legend = chartKey([
    ["mark", "This tree"],
    ["dot", "Best tree of a size"],
    ["reference", "The ensemble that taught it"],
  ]);
  const about = el("p.hint", "Train again at another size, or as an ensemble:");
  return card(
    "Size against score",
    chart.element,
    legend,
    !mayOnlyPredict() && [about, buttons],
    alert,
  );
}

/** Each step doubles the leaves, or more than doubles them where there would be too many. */
function leavesAxis(powers) {
  const [first, last] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const step = Math.ceil((last - first + 1) / MOST_TICKS);
  const length = Math.ceil((last - first) / step) + 1;
  const ticks = Array.from({ length }, (_, at) => first + at * step);
  return { name: "Leaves", ticks, show: (power) => count(2 ** power) };
}
