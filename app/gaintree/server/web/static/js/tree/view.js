// The drawn tree. To the keyboard and to a screen reader it is an ordinary tree widget.

import { toastError } from "../dialog.js";
import { el, fill, svg } from "../dom.js";
import { isEnsemble } from "../learners.js";
import { testedFeatures } from "../models/facts.js";
import { button } from "../widgets.js";
import { Folding, keyOf } from "./folding.js";
import { newItemElement, updateItemElement } from "./item.js";
import { diagram, nodeWidthFor, outline } from "./layout.js";
import { ROOT } from "./store.js";
import { Viewport } from "./viewport.js";

const NARROWEST_DIAGRAM = 520; // pixels
const MOST_DIAGRAM_LEAVES = 16; // unfolded, a wider one would show little but its lines
const ZOOM_STEP = 1.25;
const MOST_UNFOLDED_LEAVES = 2500; // a larger tree is unfolded to a depth
const UNFOLDED_DEPTH = 8;
const ROOT_KEY = keyOf(ROOT);
const HELP =
  "Click a node to see who is in it, and + to unfold it. " +
  "Keys: ↑ ↓ move, → unfold, ← fold, Enter selects.";

export class TreeView {
  #items = [];
  #elements = new Map(); // by their items' keys
  #selectedId = ROOT;
  #focusedKey = ROOT_KEY;
  #litLeafKey = ROOT_KEY;
  #layout = null; // until the element is on the page
  #drawnWidth;
  #isTooWide = false;

  constructor(store, palette, onSelect) {
    this.store = store;
    this.palette = palette;
    this.onSelect = onSelect;
    this.folding = new Folding(store);
    const names = testedFeatures(store.model).map(({ name }) => name);
    this.nodeWidth = nodeWidthFor(names, store.model.rows);
    this.links = svg("svg", { class: "links", "aria-hidden": "true" });
    this.nodes = el("div", {
      role: "tree",
      "aria-label": "Decision tree",
      onclick: (event) => this.#onClick(event),
      onkeydown: (event) => this.#onKey(event),
    });
    this.viewport = new Viewport(el("div.drawing", this.links, this.nodes));
    this.element = el("div.tree", this.#toolbar(), this.viewport.element, el("p.help", HELP));
    // The first view depends on the width, which is known only once the element is on the page.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.#onResize()));
    observer.observe(this.element);
  }

  async reset() {
    this.#isTooWide = false;
    this.#chooseLayout();
    await this.folding.reset(this.#layout.maxAbreast(this.#space));
    this.#draw();
    this.#fitAndReveal(ROOT_KEY);
  }

  /** Show the path of a prediction that was made with `explain`. */
  async light(prediction) {
    await this.folding.light(prediction);
    this.#draw();
    const heaviestBranch = prediction.branches?.[0];
    this.#litLeafKey = keyOf(heaviestBranch?.node ?? prediction.leaf);
    this.#fitAndReveal(this.#litLeafKey);
  }

  unlight() {
    this.folding.unlight();
    this.#draw();
  }

  scrollToLit() {
    this.#elements.get(this.#litLeafKey)?.scrollIntoView({ block: "center" });
  }

  async goTo(id) {
    await this.folding.unfoldTo(id);
    this.#select(this.store.node(id));
    this.#fitAndReveal(keyOf(id));
    this.#focus(this.#itemWithKey(keyOf(id)));
  }

  async #unfoldAll(depth) {
    this.element.ariaBusy = "true";
    try {
      await this.folding.unfoldAll(depth);
    } finally {
      this.element.ariaBusy = null;
    }
    const leaves = this.folding.items().filter((item) => !item.children.length);
    this.#isTooWide = leaves.length > MOST_DIAGRAM_LEAVES;
    this.#chooseLayout();
    this.#draw();
    this.#fitAndReveal(ROOT_KEY);
  }

  #toolbar() {
    const tools = [
      this.#zoomButton("−", "Zoom out", 1 / ZOOM_STEP),
      this.#zoomButton("+", "Zoom in", ZOOM_STEP),
      button("Fit", () => this.viewport.fit(), ".zoom"),
      this.#unfoldButton(),
      button("Reset", () => this.reset().catch(toastError)),
    ];
    const legend = isEnsemble(this.store.model)
      ? el("p.legend", "A node shows what it adds")
      : this.palette.legend();
    return el("div.toolbar", legend, el("div.tools", tools));
  }

  #zoomButton(sign, label, factor) {
    const control = button(sign, () => this.viewport.zoomBy(factor), ".zoom");
    control.ariaLabel = label;
    control.title = label;
    return control;
  }

  #unfoldButton() {
    const { leaves, trees = 1, depth } = this.store.model;
    const isTooLarge = leaves / trees > MOST_UNFOLDED_LEAVES && depth > UNFOLDED_DEPTH;
    const maxDepth = isTooLarge ? UNFOLDED_DEPTH : null;
    const label = isTooLarge ? `Unfold ${maxDepth} levels` : "Unfold all";
    return button(label, () => this.#unfoldAll(maxDepth).catch(toastError));
  }

  get #space() {
    return { viewWidth: this.viewport.width, nodeWidth: this.nodeWidth };
  }

  #onResize() {
    const width = this.element.clientWidth;
    if (!width || width === this.#drawnWidth) return;
    this.#drawnWidth = width;
    const previousLayout = this.#layout;
    if (!previousLayout) {
      this.reset().catch(toastError);
      return;
    }
    this.#chooseLayout();
    this.#draw();
    if (this.#layout !== previousLayout) this.#fitAndReveal(this.#focusedKey);
  }

  #chooseLayout() {
    const needsOutline = this.#isTooWide || this.#drawnWidth < NARROWEST_DIAGRAM;
    this.#layout = needsOutline ? outline : diagram;
    this.element.dataset.layout = this.#layout.name;
  }

  #fitAndReveal(key) {
    const isDiagram = this.#layout === diagram;
    if (isDiagram) this.viewport.fit({ keepReadable: true });
    else this.viewport.zoomTo(1);
    this.viewport.reveal(this.#elements.get(key), { centered: isDiagram });
  }

  #draw() {
    this.#items = this.folding.items();
    this.viewport.resize(this.#layout.place(this.#items, this.#space));
    this.#removeFoldedElements();
    this.#drawItems();
    this.#drawLinks();
    this.element.classList.toggle("predicting", this.folding.lit.size > 0);
  }

  #removeFoldedElements() {
    const shownKeys = new Set(this.#items.map((item) => item.key));
    if (!shownKeys.has(this.#focusedKey)) this.#focusedKey = ROOT_KEY;
    for (const [key, element] of this.#elements) {
      if (shownKeys.has(key)) continue;
      element.remove();
      this.#elements.delete(key);
    }
  }

  /** Elements that stay are never moved in the document, which would cost them the focus. */
  #drawItems() {
    let previous = null;
    for (const item of this.#items) {
      let element = this.#elements.get(item.key);
      if (!element) {
        element = newItemElement(item, this.palette, this.store);
        this.#elements.set(item.key, element);
        this.nodes.insertBefore(element, previous?.nextSibling ?? null);
      }
      const id = item.node?.id;
      const isSelected = id === this.#selectedId;
      updateItemElement(element, item, { isSelected, weight: this.folding.lit.get(id) });
      element.tabIndex = item.key === this.#focusedKey ? 0 : -1;
      previous = element;
    }
  }

  #drawLinks() {
    const belowRoot = this.#items.slice(1);
    const taken = belowRoot.filter((item) => this.folding.lit.has(item.node?.id));
    fill(this.links, this.#linksTo(belowRoot, "plain"), this.#linksTo(taken, "taken"));
  }

  #linksTo(items, className) {
    return svg("path", { class: className, d: items.map(this.#layout.link).join("") });
  }

  #itemWithKey(key) {
    return this.#items.find((item) => item.key === key);
  }

  #itemAt(event) {
    return this.#itemWithKey(event.target.closest(".node")?.dataset.key);
  }

  #onClick(event) {
    const item = this.#itemAt(event);
    if (!item) return;
    this.#focus(item);
    if (event.target.closest(".toggle")) this.#toggle(item);
    else this.#activate(item);
  }

  #onKey(event) {
    const item = this.#itemAt(event);
    if (!item || event.altKey || event.ctrlKey || event.metaKey) return;
    const items = this.#items;
    const index = items.indexOf(item);
    const isOpen = item.children.length > 0;
    const actions = {
      ArrowDown: () => this.#focus(items[index + 1]),
      ArrowUp: () => this.#focus(items[index - 1]),
      ArrowRight: () => (isOpen ? this.#focus(item.children[0]) : this.#toggle(item)),
      ArrowLeft: () => (isOpen ? this.#toggle(item) : this.#focus(item.parent)),
      Home: () => this.#focus(items[0]),
      End: () => this.#focus(items.at(-1)),
      Enter: () => this.#activate(item),
      " ": () => this.#activate(item),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #focus(item) {
    if (!item) return;
    this.#elements.get(this.#focusedKey).tabIndex = -1;
    this.#focusedKey = item.key;
    const element = this.#elements.get(item.key);
    element.tabIndex = 0;
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #activate(item) {
    if (item.node) this.#select(item.node);
    else this.#turnPage(item);
  }

  #select(node) {
    this.#selectedId = node.id;
    this.#draw();
    this.onSelect(node);
  }

  #turnPage({ key, parent, step }) {
    this.folding.turnPage(parent.node.id, step);
    this.#draw();
    // On the first or last page the pager is gone, and the branch at that end takes the focus.
    const siblings = this.#itemWithKey(parent.key).children;
    const outermost = step > 0 ? siblings.at(-1) : siblings[0];
    this.#focus(this.#itemWithKey(key) ?? outermost);
  }

  async #toggle({ key, node, children }) {
    if (!node?.children) return;
    const element = this.#elements.get(key);
    if (children.length) this.folding.fold(node.id);
    else await this.folding.unfold(node.id).catch(toastError);
    this.viewport.keepInPlace(element, () => this.#draw());
    // If not all fit, what is revealed last stays in view: the first branch, and the node itself.
    const opened = this.#itemWithKey(key)?.children ?? [];
    if (opened.length) {
      this.viewport.reveal(this.#elements.get(opened.at(-1).key));
      this.viewport.reveal(this.#elements.get(opened[0].key));
    }
    if (element.isConnected) this.viewport.reveal(element);
  }
}
