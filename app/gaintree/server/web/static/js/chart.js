// A small plot with two axes, drawn in SVG.

import { el, fill, svg } from "./dom.js";

const [WIDTH, HEIGHT] = [380, 250];
const EDGES = { left: 58, right: 16, top: 12, bottom: 42 };

/** An axis from a round number to a round number, about these values. */
export function axisOver(name, values, show) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(least / step + 1e-9);
  const length = Math.max(1, Math.ceil(most / step - 1e-9) - first) + 1;
  const ticks = Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(12)));
  return { name, ticks, show };
}

export class Chart {
  /** An axis is `{name, ticks, show}`, and runs from its first tick to its last. */
  constructor(label, x, y) {
    const scale = ({ ticks }, from, to) => {
      const span = ticks.at(-1) - ticks[0] || 1;
      return (value) => from + ((to - from) * (value - ticks[0])) / span;
    };
    const [right, bottom] = [WIDTH - EDGES.right, HEIGHT - EDGES.bottom];
    [this.x, this.y] = [scale(x, EDGES.left, right), scale(y, bottom, EDGES.top)];
    const viewBox = `0 0 ${WIDTH} ${HEIGHT}`;
    this.element = svg("svg", { class: "chart", viewBox, role: "img", "aria-label": label });
    for (const tick of y.ticks) {
      this.#add("path", { class: "grid", d: `M${EDGES.left} ${this.y(tick)}H${right}` });
      this.#add("text", { class: "end", x: EDGES.left - 6, y: this.y(tick) + 4 }, y.show(tick));
    }
    for (const tick of x.ticks)
      this.#add("text", { x: this.x(tick), y: bottom + 16 }, x.show(tick));
    this.#add("text", { x: (EDGES.left + right) / 2, y: HEIGHT - 6 }, x.name);
    this.#add(
      "text",
      { transform: `translate(11 ${(EDGES.top + bottom) / 2}) rotate(-90)` },
      y.name,
    );
  }

  line(points, kind = "curve") {
    const d = `M${points.map(([x, y]) => `${this.x(x)} ${this.y(y)}`).join("L")}`;
    return this.#add("path", { class: kind, d });
  }

  dot(point, kind = "dot", title = "") {
    const dot = this.#add("circle", { class: kind, r: 5 }, title && fill(svg("title"), title));
    this.move(dot, point);
    return dot;
  }

  move(dot, [x, y]) {
    dot.setAttribute("cx", this.x(x));
    dot.setAttribute("cy", this.y(y));
  }

  #add(tag, attributes, content) {
    return this.element.appendChild(fill(svg(tag, attributes), content || null));
  }
}

/** `entries` are [kind of mark, label] pairs. */
export function chartKey(entries) {
  return el(
    "p.chart-key",
    entries.map(([kind, label]) => el("span", el(`i.${kind}`), label)),
  );
}
