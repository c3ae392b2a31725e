// The part of a tree that has been fetched. A big tree comes a node at a time, as it is opened.

import { call, modelPath } from "../api.js";

// A tree this small comes in one request. Each split brings a gain for every column.
const WHOLE_LEAVES = 300;
const WHOLE_GAINS = 20_000;
const LEVELS_AT_ONCE = 6; // along two-way splits, where that is few nodes
const PARALLEL_REQUESTS = 6;
const MOST_SUGGESTIONS = 500;

export class TreeStore {
  #nodes = new Map();
  #children = new Map();
  #values = new Map(); // column → the values in its conditions

  constructor(model) {
    this.model = model;
    this.criterion = null;
  }

  async start() {
    const { leaves, features } = this.model;
    const isSmall = leaves <= WHOLE_LEAVES && leaves * features.length <= WHOLE_GAINS;
    await this.#fetch(0, isSmall ? null : 1);
  }

  node(id) {
    return this.#nodes.get(id);
  }

  /** Empty until they are loaded. */
  childrenOf(id) {
    return this.#children.get(id) ?? [];
  }

  /** The nodes from the root down to this one. */
  pathTo(id) {
    const path = [];
    for (let node = this.node(id); node; node = this.node(node.parent)) path.push(node);
    return path.reverse();
  }

  /** The categories or thresholds of a column, as far as the loaded nodes name them. */
  valuesOf(feature) {
    return [...(this.#values.get(feature) ?? [])];
  }

  async loadChildren(id) {
    if (this.node(id).children > 0 && !this.#children.has(id)) await this.#fetch(id, 1);
  }

  /** Load the nodes of a prediction's steps and their siblings. The first is a child of `start`. */
  async loadSteps(start, steps) {
    const isTwoWay = (step) => step && step.condition.op !== "=";
    const parts = [];
    for (let at = 0; at < steps.length;) {
      const parent = at ? steps[at - 1].node : start;
      let depth = 1;
      if (!this.#children.has(parent)) {
        const most = isTwoWay(steps[at]) ? LEVELS_AT_ONCE : 1;
        while (depth < most && isTwoWay(steps[at + depth])) depth++;
        parts.push([parent, depth]);
      }
      at += depth;
    }
    while (parts.length) {
      await Promise.all(parts.splice(0, PARALLEL_REQUESTS).map((part) => this.#fetch(...part)));
    }
  }

  async #fetch(start, depth) {
    const reply = await call(modelPath(this.model.id, "/tree"), { query: { node: start, depth } });
    this.criterion = reply.criterion;
    const families = new Map();
    for (const node of reply.nodes) {
      if (!this.#nodes.has(node.id)) this.#add(node);
      if (node.id === start) continue;
      if (!families.has(node.parent)) families.set(node.parent, []);
      families.get(node.parent).push(this.node(node.id));
    }
    for (const [parent, children] of families) this.#children.set(parent, children);
  }

  #add(node) {
    this.#nodes.set(node.id, node);
    if (node.condition?.value == null) return;
    const { feature, value } = node.condition;
    if (!this.#values.has(feature)) this.#values.set(feature, new Set());
    const known = this.#values.get(feature);
    for (const one of [value].flat()) if (known.size < MOST_SUGGESTIONS) known.add(one);
  }
}
