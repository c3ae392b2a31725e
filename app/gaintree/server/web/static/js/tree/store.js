// The part of a tree that has been fetched. A big tree comes a node at a time, as it is opened.

import { call, modelPath } from "../api.js";
import { isEnsemble, isTextbook } from "../learners.js";

// A tree this small comes in one request. Each split brings a gain for every column.
const WHOLE_LEAVES = 300;
const WHOLE_GAINS = 20_000;
const LEVELS_AT_ONCE = 6; // along two-way splits, where that is few nodes
const PARALLEL_REQUESTS = 6;
const MOST_SUGGESTIONS = 500;

export class TreeStore {
  #hasBlanks;
  #isRisk = null;
  #nodes = new Map();
  #children = new Map();
  #values = new Map(); // column → the values in its conditions

  /** `number` is that of an ensemble's tree. */
  constructor(model, number) {
    Object.assign(this, { model, number, criterion: null });
    this.#hasBlanks = new Set(model.features.filter((f) => f.missing).map((f) => f.name));
  }

  /** Whether a node is written by its probability of the positive class, and not by its class. */
  get leadsWithRisk() {
    const isUnsure = ({ children, probabilities }) =>
      !children && probabilities[this.model.positive] % 1 > 0;
    if (!this.model.positive || isTextbook(this.model) || isEnsemble(this.model)) return false;
    this.#isRisk ??=
      this.#nodes.size < this.model.leaves || [...this.#nodes.values()].some(isUnsure);
    return this.#isRisk;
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

  /** The words for a branch that also takes the rows whose value is unknown. */
  orUnknown({ id, condition: { feature, op } }) {
    if (!this.#hasBlanks.has(feature) || op.startsWith("is ")) return "";
    const tests = this.pathTo(id).filter(({ condition }) => condition?.feature === feature);
    return tests.every(({ condition }) => condition.unknown === 1) ? " or unknown" : "";
  }

  /** A node's rule, standing and working. Its children are loaded too. */
  async detail(id, threshold) {
    const query = { tree: this.number, node: id, threshold };
    const asked = call(modelPath(this.model.id, "/node"), { query });
    return (await Promise.all([asked, this.loadChildren(id)]))[0];
  }

  /** Load every node down to a depth; with null, all. */
  loadDown(depth) {
    return this.#fetch(0, depth);
  }

  /** Load the nodes from the root down to this one, and their siblings. */
  async loadPathTo(id) {
    const missing = [];
    for (let at = id; !this.node(at); at = missing.at(-1)) {
      missing.push((await this.#ask(at, 0)).nodes[0].parent);
    }
    for (const parent of missing.reverse()) await this.loadChildren(parent);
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

  #ask(node, depth) {
    return call(modelPath(this.model.id, "/tree"), { query: { tree: this.number, node, depth } });
  }

  async #fetch(start, depth) {
    const reply = await this.#ask(start, depth);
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
