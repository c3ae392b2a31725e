// Which nodes are on show: what is unfolded, and what a prediction has lit.

const BRANCHES_AT_ONCE = 10;
const SMALL_TREE_LEAVES = 6;
const FIRST_VIEW_DEPTH = 3;

export class Folding {
  #open = new Set();
  #openedByLight = []; // folded again by the next prediction
  #pages = new Map(); // for a node of many branches, which of them are shown

  constructor(store) {
    this.store = store;
    this.lit = new Map(); // node → the share of the predicted row that reaches it
  }

  async unfold(id) {
    await this.store.loadChildren(id);
    this.#open.add(id);
  }

  /** Down to a depth; with null, all. */
  async unfoldAll(depth) {
    await this.store.loadDown(depth);
    const waiting = [0];
    for (const id of waiting) {
      const children = this.store.childrenOf(id);
      if (children.length) this.#open.add(id);
      for (const child of children) waiting.push(child.id);
    }
    this.#openedByLight = [];
  }

  async unfoldTo(id) {
    await this.store.loadPathTo(id);
    for (const node of this.store.pathTo(id).slice(1)) {
      const place = this.store.childrenOf(node.parent).indexOf(node);
      this.#open.add(node.parent);
      this.#pages.set(node.parent, Math.floor(place / BRANCHES_AT_ONCE));
    }
  }

  fold(id) {
    this.#open.delete(id);
  }

  turnPage(id, step) {
    this.#pages.set(id, (this.#pages.get(id) ?? 0) + step);
  }

  /** The first view: all of a small tree, or else the heaviest nodes that fit `room` abreast. */
  async reset(room) {
    const { store } = this;
    const isSmall = store.model.leaves <= SMALL_TREE_LEAVES;
    const [open, waiting] = [new Set(), [store.node(0)]];
    let abreast = 1;
    while (waiting.length) {
      const node = waiting.sort((a, b) => a.rows - b.rows).pop();
      const fits =
        abreast + node.children - 1 <= room && store.pathTo(node.id).length <= FIRST_VIEW_DEPTH;
      if (!node.children || !(isSmall || fits || node.id === 0)) continue;
      await store.loadChildren(node.id);
      open.add(node.id);
      abreast += node.children - 1;
      if (isSmall || abreast < room) waiting.push(...store.childrenOf(node.id));
    }
    [this.#open, this.#pages, this.lit] = [open, new Map(), new Map()];
    this.#openedByLight = [];
  }

  /** Open the way that a prediction took. What the user has unfolded stays so. */
  async light({ path, branches = [] }) {
    const fork = path.at(-1)?.node ?? 0;
    await this.store.loadSteps(0, path);
    const lit = new Map([[0, 1], ...path.map((step) => [step.node, 1])]);
    for (const branch of branches) {
      await this.store.loadSteps(fork, branch.path);
      for (const { node } of branch.path) lit.set(node, (lit.get(node) ?? 0) + branch.weight);
    }
    for (const id of this.#openedByLight) this.#open.delete(id);
    const parents = [...lit.keys()].filter(Boolean).map((id) => this.store.node(id).parent);
    this.#openedByLight = parents.filter((id) => !this.#open.has(id));
    for (const id of parents) this.#open.add(id);
    this.lit = lit;
  }

  /**
   * The items to draw, each parent before its children. An item is a node, or a pager that stands
   * for the branches before or after those shown.
   */
  items() {
    const items = [];
    const stack = [{ key: "0", node: this.store.node(0), parent: null, depth: 0, place: 1 }];
    while (stack.length) {
      const item = stack.pop();
      item.children = item.node && this.#open.has(item.node.id) ? this.#branches(item) : [];
      items.push(item);
      stack.push(...item.children.toReversed());
    }
    return items;
  }

  #branches(parent) {
    const { id } = parent.node;
    const all = this.store.childrenOf(id);
    const start = (this.#pages.get(id) ?? 0) * BRANCHES_AT_ONCE;
    const below = { parent, depth: parent.depth + 1 };
    const [shown, hidden] = [[], { before: 0, after: 0 }];
    all.forEach((node, index) => {
      const isOnPage = index >= start && index < start + BRANCHES_AT_ONCE;
      if (isOnPage || this.lit.has(node.id)) {
        shown.push({ key: String(node.id), node, place: index + 1, ...below });
      } else hidden[index < start ? "before" : "after"]++;
    });
    const pager = (side, step) =>
      hidden[side] ? [{ key: `${id}-${side}`, step, hidden: hidden[side], ...below }] : [];
    return [...pager("before", -1), ...shown, ...pager("after", 1)];
  }
}
