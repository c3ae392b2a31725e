// What was predicted against what was true, on unseen rows.

import { Chart, axisOver } from "../chart.js";
import { el } from "../dom.js";
import { axisPercent, compact, counted } from "../format.js";
import { card } from "../widgets.js";

const ABOUT = "Each dot is a group of unseen rows with like predictions. On the line, they hold.";

export function calibrationCard({ evaluation, positive, target }) {
  const bins = evaluation?.calibration;
  if (!bins?.length) return null;
  const { title, xName, yName, format } = wording(positive);
  const points = bins.map(({ predicted, observed }) => [predicted, observed]);
  const values = points.flat();
  if (positive) values.push(0); // axes of probability start at 0
  const xAxis = axisOver(xName, values, format);
  const yAxis = axisOver(yName, values, format);
  const chart = new Chart(`${title}, for ${target}`, xAxis, yAxis);
  const diagonal = [xAxis.ticks[0], xAxis.ticks.at(-1)].map((end) => [end, end]);
  chart.line(diagonal, "reference");
  chart.line(points);
  for (const { predicted, observed, rows } of bins) {
    const both = `predicted ${format(predicted)}, true ${format(observed)}`;
    chart.dot([predicted, observed], "dot", `${counted(rows, "row")}: ${both}`);
  }
  return card(title, chart.element, el("p.hint", ABOUT));
}

/** For two classes, or without a positive class for regression. */
function wording(positive) {
  if (positive) {
    const xName = `Predicted probability of ${positive}`;
    return { title: "Calibration", xName, yName: "True rate", format: axisPercent };
  }
  return {
    title: "Predicted against true",
    xName: "Predicted",
    yName: "True mean",
    format: compact,
  };
}
