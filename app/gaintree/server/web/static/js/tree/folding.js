// Which nodes are on show: what is unfolded, and what a prediction has lit.

import { ROOT } from "./store.js";

const BRANCHES_AT_ONCE = 10;
const SMALL_TREE_LEAVES = 6;
const FIRST_VIEW_DEPTH = 3;

export class Folding {
  lit = new Map(); // node id → the share of the predicted row that reaches it
  #open = new Set();
  #openedByPrediction = []; // folded again by the next one
  #pages = new Map(); // node id → which page of its branches is shown

  constructor(store) {
    this.store = store;
  }

  async unfold(id) {
    await this.store.loadChildren(id);
    this.#open.add(id);
  }

  /** Down to a depth; with null, all. */
  async unfoldAll(depth) {
    await this.store.loadDown(depth);
    const waiting = [ROOT];
    while (waiting.length) {
      const id = waiting.pop();
      const children = this.store.childrenOf(id);
      if (children.length) this.#open.add(id);
      for (const child of children) waiting.push(child.id);
    }
    this.#openedByPrediction = [];
  }

  async unfoldTo(id) {
    await this.store.loadPathTo(id);
    for (const node of this.store.pathTo(id).slice(1)) {
      const index = this.store.childrenOf(node.parent).indexOf(node);
      this.#open.add(node.parent);
      this.#pages.set(node.parent, Math.floor(index / BRANCHES_AT_ONCE));
    }
  }

  fold(id) {
    this.#open.delete(id);
  }

  turnPage(id, step) {
    this.#pages.set(id, (this.#pages.get(id) ?? 0) + step);
  }

  /**
   * The first view: all of a small tree. Of a larger one, the nodes with the most rows are opened
   * for as long as no more than `maxAbreast` stand side by side.
   */
  async reset(maxAbreast) {
    const { store } = this;
    const isSmall = store.model.leaves <= SMALL_TREE_LEAVES;
    const open = new Set();
    const waiting = [store.root];
    let abreast = 1;
    while (waiting.length) {
      waiting.sort((a, b) => a.rows - b.rows);
      const node = waiting.pop();
      if (!node.children) continue;
      const abreastIfOpened = abreast + node.children - 1;
      const fits =
        abreastIfOpened <= maxAbreast && store.pathTo(node.id).length <= FIRST_VIEW_DEPTH;
      const mustOpen = isSmall || node.id === ROOT;
      if (!fits && !mustOpen) continue;
      await store.loadChildren(node.id);
      open.add(node.id);
      abreast = abreastIfOpened;
      if (isSmall || abreast < maxAbreast) waiting.push(...store.childrenOf(node.id));
    }
    this.#open = open;
    this.#pages = new Map();
    this.#openedByPrediction = [];
    this.unlight();
  }

  /**
   * Open the way that a prediction took: its `path`, and the `branches` that an unknown value
   * blends from the end of it. What the user has unfolded stays so.
   */
  async light({ path, branches = [] }) {
    await this.store.loadSteps(ROOT, path);
    const lit = new Map([[ROOT, 1]]);
    for (const step of path) lit.set(step.node, 1);
    const fork = path.at(-1)?.node ?? ROOT;
    for (const branch of branches) {
      await this.store.loadSteps(fork, branch.path);
      for (const { node } of branch.path) lit.set(node, (lit.get(node) ?? 0) + branch.weight);
    }
    for (const id of this.#openedByPrediction) this.#open.delete(id);
    const belowRoot = [...lit.keys()].filter((id) => id !== ROOT);
    const parents = belowRoot.map((id) => this.store.node(id).parent);
    this.#openedByPrediction = parents.filter((id) => !this.#open.has(id));
    for (const id of parents) this.#open.add(id);
    this.lit = lit;
  }

  unlight() {
    this.lit = new Map();
  }

  /**
   * The items to draw, each parent before its children. Each has a `key`, a `depth`, a `parent`
   * item and the `children` that are on show. It is one of two kinds:
   * - a `node`, with its `position` among its siblings, from 1;
   * - a pager for `hiddenCount` branches, before those shown if its `step` is -1, and else after.
   */
  items() {
    const items = [];
    const stack = [
      { key: keyOf(ROOT), node: this.store.root, parent: null, depth: 0, position: 1 },
    ];
    while (stack.length) {
      const item = stack.pop();
      const isOpen = item.node && this.#open.has(item.node.id);
      item.children = isOpen ? this.#childItems(item) : [];
      items.push(item);
      stack.push(...item.children.toReversed());
    }
    return items;
  }

  /** A page of branches and any that are lit, between the pagers for the rest. */
  #childItems(parent) {
    const { id } = parent.node;
    const depth = parent.depth + 1;
    const pageStart = (this.#pages.get(id) ?? 0) * BRANCHES_AT_ONCE;
    const items = [];
    let hiddenBefore = 0;
    let hiddenAfter = 0;
    for (const [index, node] of this.store.childrenOf(id).entries()) {
      const isOnPage = index >= pageStart && index < pageStart + BRANCHES_AT_ONCE;
      if (isOnPage || this.lit.has(node.id)) {
        items.push({ key: keyOf(node.id), node, parent, depth, position: index + 1 });
      } else if (index < pageStart) {
        hiddenBefore++;
      } else {
        hiddenAfter++;
      }
    }
    if (hiddenBefore > 0) {
      items.unshift({ key: `${id}-before`, parent, depth, step: -1, hiddenCount: hiddenBefore });
    }
    if (hiddenAfter > 0) {
      items.push({ key: `${id}-after`, parent, depth, step: 1, hiddenCount: hiddenAfter });
    }
    return items;
  }
}

/** The key of a node's item. */
export function keyOf(id) {
  return String(id);
}
