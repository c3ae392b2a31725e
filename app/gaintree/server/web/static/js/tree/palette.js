// The colours of a model's classes, and the bar that draws a node's rows in them.

import { el } from "../dom.js";
import { count } from "../format.js";
import { clamp } from "../util.js";

const NAMED_COLORS = 8; // --class-0 and so on, in base.css
const GOLDEN_ANGLE = 137.5; // as a step of hue, it keeps any number of colours apart
const LIGHTNESSES = [42, 56, 68];
const MOST_STRIPES = 30;
const MOST_IN_LEGEND = 30;
const DEVIATIONS_SHOWN = 2.5; // either side of the middle of a bar
const MARK_RADIUS = 2; // percent of a bar

/** [class, amount] pairs, the largest first, without the zeros. */
export function largestFirst(amounts) {
  return Object.entries(amounts)
    .filter(([, amount]) => amount > 0)
    .sort(([, a], [, b]) => b - a);
}

export class Palette {
  constructor(model) {
    this.target = model.target;
    this.classes = model.classes ?? [];
    this.indexes = new Map(this.classes.map((label, index) => [label, index]));
  }

  color(label) {
    const index = this.indexes.get(label);
    if (index === undefined) return "var(--accent)";
    if (index < NAMED_COLORS) return `var(--class-${index})`;
    const hue = (index * GOLDEN_ANGLE) % 360;
    const lightness = LIGHTNESSES[index % LIGHTNESSES.length];
    return `hsl(${hue} 55% ${lightness}%)`;
  }

  swatch(label) {
    return el("span.swatch", { style: { background: this.color(label) } });
  }

  labelled(label) {
    return el("span.labelled", this.swatch(label), label);
  }

  /** One element however many classes there are, which keeps a big tree light. */
  bar(node, root) {
    const stops = node.distribution ? this.#classStops(node) : spreadStops(node, root);
    const backgroundImage = `linear-gradient(90deg, ${stops.join(", ")}, transparent 0)`;
    return el("span.shares", { style: { backgroundImage } });
  }

  legend() {
    const target = el("b", this.target);
    if (!this.classes.length) return el("p.legend", target, "Bars: mean ± standard deviation");
    const rest = this.classes.length - MOST_IN_LEGEND;
    const entries = this.classes.slice(0, MOST_IN_LEGEND).map((label) => this.labelled(label));
    return el("p.legend", target, entries, rest > 0 && `and ${count(rest)} more`);
  }

  /** The stops of a gradient with a stripe for each class, in the order of the legend. */
  #classStops({ distribution, rows }) {
    const largest = largestFirst(distribution).slice(0, MOST_STRIPES);
    largest.sort(([a], [b]) => this.indexes.get(a) - this.indexes.get(b));
    const stops = [];
    let end = 0;
    for (const [label, classRows] of largest) {
      end += (100 * classRows) / rows;
      stops.push(stripe(this.color(label), end));
    }
    return stops;
  }
}

/**
 * The stops of a gradient that marks a node's mean, and one standard deviation either side. The
 * middle of the bar is the whole table's mean. In regression a node's impurity is its variance.
 */
function spreadStops(node, root) {
  const range = 2 * DEVIATIONS_SHOWN * Math.sqrt(root.impurity) || 1;
  const position = 50 + (100 * (node.mean - root.mean)) / range;
  const mean = clamp(position, MARK_RADIUS, 100 - MARK_RADIUS);
  const deviation = Math.max(MARK_RADIUS, (100 * Math.sqrt(node.impurity)) / range);
  return [
    stripe("transparent", mean - deviation),
    stripe("var(--accent-mid)", mean - MARK_RADIUS),
    stripe("var(--accent)", mean + MARK_RADIUS),
    stripe("var(--accent-mid)", mean + deviation),
  ];
}

/** A flat colour from where the last stripe ended up to `end` percent. */
function stripe(color, end) {
  return `${color} 0 ${end}%`;
}
