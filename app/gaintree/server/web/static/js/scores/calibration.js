// What was predicted against what was true, on unseen rows.

import { Chart, axisOver } from "../chart.js";
import { el } from "../dom.js";
import { compact, counted, number } from "../format.js";
import { card } from "../widgets.js";

export function calibrationCard({ evaluation, positive, target }) {
  const bins = evaluation?.calibration;
  if (!bins?.length) return null;
  const show = positive ? (share) => `${number(100 * share)}%` : compact;
  const points = bins.map(({ predicted, observed }) => [predicted, observed]);
  const values = [...points.flat(), ...(positive ? [0] : [])];
  const x = axisOver(positive ? `Predicted probability of ${positive}` : "Predicted", values, show);
  const y = axisOver(positive ? "True rate" : "True mean", values, show);
  const title = positive ? "Calibration" : "Predicted against true";
  const chart = new Chart(`${title}, for ${target}`, x, y);
  chart.line(
    [x.ticks[0], x.ticks.at(-1)].map((end) => [end, end]),
    "reference",
  );
  chart.line(points);
  for (const { predicted, observed, rows } of bins) {
    const about = `${counted(rows, "row")}: predicted ${show(predicted)}, true ${show(observed)}`;
    chart.dot([predicted, observed], "dot", about);
  }
  const about = "Each dot is a group of unseen rows with like predictions. On the line, they hold.";
  return card(title, chart.element, el("p.hint", about));
}
