// The part of a tree that has been fetched. A big tree comes a node at a time, as it is opened.

import { modelPath, requestJson } from "../api.js";
import { isEnsemble, isTextbook } from "../learners.js";

export const ROOT = 0; // its id

// A tree this small comes in one request. Each split brings a gain for every column.
const MOST_LEAVES_AT_ONCE = 300;
const MOST_GAINS_AT_ONCE = 20_000;
const MOST_LEVELS_AT_ONCE = 6; // along two-way splits, where that is few nodes
const PARALLEL_REQUESTS = 6;
const MOST_SUGGESTIONS = 500;

export class TreeStore {
  criterion = null; // until the first reply
  #columnsWithBlanks;
  #leadsWithRisk = null;
  #nodes = new Map();
  #children = new Map();
  #values = new Map(); // column → the values in its conditions

  /** `treeIndex` picks one of an ensemble's trees, and is otherwise 0. */
  constructor(model, treeIndex) {
    this.model = model;
    this.treeIndex = treeIndex;
    const withBlanks = model.features.filter((feature) => feature.missing);
    this.#columnsWithBlanks = new Set(withBlanks.map((feature) => feature.name));
  }

  /**
   * Whether a node is written by its probability of the positive class, and not by its class. The
   * server decides this for its exports too, but no reply says so.
   */
  get leadsWithRisk() {
    if (!this.model.positive || isTextbook(this.model) || isEnsemble(this.model)) return false;
    this.#leadsWithRisk ??= this.#mayHaveUnsureLeaf();
    return this.#leadsWithRisk;
  }

  #mayHaveUnsureLeaf() {
    const isPartlyLoaded = this.#nodes.size < this.model.leaves;
    if (isPartlyLoaded) return true;
    const leaves = [...this.#nodes.values()].filter((node) => !node.children);
    const risks = leaves.map((leaf) => leaf.probabilities[this.model.positive]);
    return risks.some((risk) => risk > 0 && risk < 1);
  }

  /** Load all of a small tree, or the root of a big one and its children. */
  async start() {
    const { leaves, features } = this.model;
    const isSmall = leaves <= MOST_LEAVES_AT_ONCE && leaves * features.length <= MOST_GAINS_AT_ONCE;
    await this.loadDown(isSmall ? null : 1);
  }

  get root() {
    return this.node(ROOT);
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
  orUnknown(node) {
    const { feature, op } = node.condition;
    const testsForBlank = op.startsWith("is ");
    if (testsForBlank || !this.#columnsWithBlanks.has(feature)) return "";
    // Those rows come here only if every test of the column on the way sends them all.
    const tests = this.pathTo(node.id).filter(({ condition }) => condition?.feature === feature);
    return tests.every(({ condition }) => condition.unknown === 1) ? " or unknown" : "";
  }

  /** A node's rule, rates and working. Its children are loaded too. */
  async detail(id, threshold) {
    const query = { tree: this.treeIndex, node: id, threshold };
    const [detail] = await Promise.all([
      requestJson(modelPath(this.model.id, "/node"), { query }),
      this.loadChildren(id),
    ]);
    return detail;
  }

  /** Load every node down to a depth; with null, all. */
  loadDown(depth) {
    return this.#load(ROOT, depth);
  }

  /** Load the nodes from the root down to this one, and their siblings. */
  async loadPathTo(id) {
    // Only the server knows a node's parent, so ask upwards until a loaded node is reached.
    const ancestors = [];
    let current = id;
    while (!this.node(current)) {
      const { nodes } = await this.#fetchSubtree(current, 0);
      current = nodes[0].parent;
      ancestors.push(current);
    }
    for (const ancestor of ancestors.reverse()) await this.loadChildren(ancestor);
  }

  async loadChildren(id) {
    if (this.node(id).children > 0 && !this.#children.has(id)) await this.#load(id, 1);
  }

  /** Load the nodes of a prediction's steps and their siblings. The first is a child of `start`. */
  async loadSteps(start, steps) {
    const subtrees = [];
    let index = 0;
    while (index < steps.length) {
      const parent = index === 0 ? start : steps[index - 1].node;
      if (this.#children.has(parent)) {
        index++;
      } else {
        const depth = levelsToLoad(steps, index);
        subtrees.push({ parent, depth });
        index += depth;
      }
    }
    while (subtrees.length) {
      const batch = subtrees.splice(0, PARALLEL_REQUESTS);
      await Promise.all(batch.map(({ parent, depth }) => this.#load(parent, depth)));
    }
  }

  #fetchSubtree(node, depth) {
    const query = { tree: this.treeIndex, node, depth };
    return requestJson(modelPath(this.model.id, "/tree"), { query });
  }

  async #load(start, depth) {
    const reply = await this.#fetchSubtree(start, depth);
    this.criterion = reply.criterion;
    const childrenByParent = new Map();
    for (const node of reply.nodes) {
      if (!this.#nodes.has(node.id)) this.#add(node);
      if (node.id === start) continue;
      if (!childrenByParent.has(node.parent)) childrenByParent.set(node.parent, []);
      childrenByParent.get(node.parent).push(this.node(node.id));
    }
    for (const [parent, children] of childrenByParent) this.#children.set(parent, children);
  }

  #add(node) {
    this.#nodes.set(node.id, node);
    if (node.condition?.value == null) return;
    const { feature, value } = node.condition;
    if (!this.#values.has(feature)) this.#values.set(feature, new Set());
    const known = this.#values.get(feature);
    const values = Array.isArray(value) ? value : [value];
    for (const each of values) {
      if (known.size < MOST_SUGGESTIONS) known.add(each);
    }
  }
}

/** How many steps from `start` one request covers: a run of two-way splits, or else one step. */
function levelsToLoad(steps, start) {
  let levels = 0;
  for (const step of steps.slice(start, start + MOST_LEVELS_AT_ONCE)) {
    const mayBeManyWay = step.condition.op === "=";
    if (mayBeManyWay) break;
    levels++;
  }
  return Math.max(levels, 1);
}
