// A small plot with two axes, drawn in SVG. An axis is `{name, ticks, format}`, and runs from its
// first tick to its last. A point is `[x, y]`.

import { el, fill, svg } from "./dom.js";

const WIDTH = 380;
const HEIGHT = 250;
const PLOT = { left: 58, right: WIDTH - 16, top: 12, bottom: HEIGHT - 42 }; // within the labels
const STEPS_WANTED = 5;
const EPSILON = 1e-9;

/** An axis that covers these values, with its ticks at round numbers. */
export function axisOver(name, values, format) {
  const min = Math.min(...values);
  const max = Math.max(...values);
  // Where all the values are the same, their size stands in for their range.
  const range = max - min || Math.abs(max) || 1;
  const step = roundStep(range / STEPS_WANTED);
  const first = Math.floor(min / step + EPSILON);
  const last = Math.max(first + 1, Math.ceil(max / step - EPSILON));
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => {
    const tick = (first + index) * step;
    return Number(tick.toPrecision(12)); // 0.3, not 0.30000000000000004
  });
  return { name, ticks, format };
}

/** The first of 1, 2, 5, 10, 20, 50 and so on that reaches `rough`, or all but reaches it. */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
}

/** The function from an axis's values to the coordinates between `from` and `to`. */
function linearScale({ ticks }, from, to) {
  const range = ticks.at(-1) - ticks[0] || 1;
  return (value) => from + ((to - from) * (value - ticks[0])) / range;
}

export class Chart {
  #scaleX;
  #scaleY;

  constructor(label, xAxis, yAxis) {
    const { left, right, top, bottom } = PLOT;
    this.#scaleX = linearScale(xAxis, left, right);
    this.#scaleY = linearScale(yAxis, bottom, top);
    const viewBox = `0 0 ${WIDTH} ${HEIGHT}`;
    this.element = svg("svg", { class: "chart", viewBox, role: "img", "aria-label": label });
    for (const tick of yAxis.ticks) {
      const y = this.#scaleY(tick);
      this.#add("path", { class: "grid", d: `M${left} ${y}H${right}` });
      this.#add("text", { class: "end", x: left - 6, y: y + 4 }, yAxis.format(tick));
    }
    for (const tick of xAxis.ticks) {
      this.#add("text", { x: this.#scaleX(tick), y: bottom + 16 }, xAxis.format(tick));
    }
    this.#add("text", { x: (left + right) / 2, y: HEIGHT - 6 }, xAxis.name);
    const transform = `translate(11 ${(top + bottom) / 2}) rotate(-90)`;
    this.#add("text", { transform }, yAxis.name);
  }

  line(points, className = "curve") {
    const coordinates = points.map(([x, y]) => `${this.#scaleX(x)} ${this.#scaleY(y)}`);
    return this.#add("path", { class: className, d: `M${coordinates.join("L")}` });
  }

  dot(point, className = "dot", tooltip = "") {
    const dot = this.#add("circle", { class: className, r: 5 });
    if (tooltip) dot.append(fill(svg("title"), tooltip));
    this.move(dot, point);
    return dot;
  }

  move(dot, [x, y]) {
    dot.setAttribute("cx", this.#scaleX(x));
    dot.setAttribute("cy", this.#scaleY(y));
  }

  #add(tag, attributes, text) {
    const child = fill(svg(tag, attributes), text);
    this.element.append(child);
    return child;
  }
}

/** `labels` gives the label for the class of each line or dot. */
export function chartLegend(labels) {
  const entries = Object.entries(labels).map(([className, label]) =>
    el("span", el(`i.${className}`), label),
  );
  return el("p.chart-key", entries);
}
