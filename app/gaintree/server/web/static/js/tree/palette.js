// The colours of a model's classes, and the bar that draws a node's rows in them.

import { el } from "../dom.js";
import { count } from "../format.js";

const NAMED_COLORS = 8; // --class-0 and so on, in base.css
const GOLDEN_ANGLE = 137.5;
const MOST_SEGMENTS = 30;
const MOST_IN_LEGEND = 30;
const DEVIATIONS_SHOWN = 2.5;

/** [class, amount] pairs, the greatest first, without those of none. */
export function ranked(amounts) {
  return Object.entries(amounts)
    .filter(([, amount]) => amount > 0)
    .sort((a, b) => b[1] - a[1]);
}

/** Class weights make a probability that of a table in which the classes are that common. */
export function probabilityName(model) {
  return "class_weight" in model.options ? "Weighted probability" : "Probability";
}

export class Palette {
  constructor(model) {
    this.target = model.target;
    this.classes = model.classes ?? [];
    this.places = new Map(this.classes.map((label, index) => [label, index]));
  }

  color(label) {
    const index = this.places.get(label);
    if (index === undefined) return "var(--accent)";
    if (index < NAMED_COLORS) return `var(--class-${index})`;
    return `hsl(${(index * GOLDEN_ANGLE) % 360} 55% ${[42, 56, 68][index % 3]}%)`;
  }

  swatch(label) {
    return el("span.swatch", { style: { background: this.color(label) } });
  }

  labelled(label) {
    return el("span.labelled", this.swatch(label), label);
  }

  /** One element however many classes there are, which keeps a big tree light. */
  bar(node, root) {
    const stops = node.distribution ? this.#shares(node) : spread(node, root);
    return el("span.shares", { style: { backgroundImage: `linear-gradient(90deg, ${stops})` } });
  }

  legend() {
    const target = el("b", this.target);
    if (!this.classes.length) return el("p.legend", target, "Bars: mean ± standard deviation");
    const rest = this.classes.length - MOST_IN_LEGEND;
    const entries = this.classes.slice(0, MOST_IN_LEGEND).map((label) => this.labelled(label));
    return el("p.legend", target, entries, rest > 0 && `and ${count(rest)} more`);
  }

  #shares({ distribution, rows }) {
    const greatest = ranked(distribution).slice(0, MOST_SEGMENTS);
    let end = 0;
    const stops = greatest
      .sort((a, b) => this.places.get(a[0]) - this.places.get(b[0]))
      .map(([label, amount]) => `${this.color(label)} 0 ${(end += (100 * amount) / rows)}%`);
    return [...stops, "transparent 0"].join();
  }
}

/** A node's mean and one standard deviation either side, on the scale of the whole table. */
function spread(node, root) {
  const scale = 2 * DEVIATIONS_SHOWN * Math.sqrt(root.impurity) || 1;
  const mean = Math.min(98, Math.max(2, 50 + (100 * (node.mean - root.mean)) / scale));
  const reach = Math.max(2, (100 * Math.sqrt(node.impurity)) / scale);
  return [
    `transparent 0 ${mean - reach}%`,
    `var(--accent-mid) 0 ${mean - 2}%`,
    `var(--accent) 0 ${mean + 2}%`,
    `var(--accent-mid) 0 ${mean + reach}%`,
    "transparent 0",
  ].join();
}
