// The drawn tree. To the keyboard and to a screen reader it is an ordinary tree widget.

import { toast } from "../dialog.js";
import { el, fill, svg } from "../dom.js";
import { button } from "../widgets.js";
import { newCard, updateCard } from "./card.js";
import { Folding } from "./folding.js";
import { cardWidth, diagram, outline } from "./layout.js";
import { Viewport } from "./viewport.js";

const NARROWEST_DIAGRAM = 520;
const WIDEST_DIAGRAM = 16; // leaves; unfolded, a wider one would show little but its lines
const ZOOM_STEP = 1.25;
const MOST_UNFOLDED = 2500; // leaves; a larger tree is unfolded to a depth
const UNFOLDED_DEPTH = 8;
const HELP =
  "Click a node to see who is in it, and + to unfold it. " +
  "Keys: ↑ ↓ move, → unfold, ← fold, Enter selects.";

export class TreeView {
  #items = [];
  #cards = new Map();
  #selected = 0;
  #focused = "0";
  #litEnd = "0";
  #isTooWide = false;

  constructor(store, palette, onSelect) {
    Object.assign(this, { store, palette, onSelect, folding: new Folding(store) });
    const tested = store.model.features.filter((feature) => feature.required);
    this.cardWidth = cardWidth(
      tested.map(({ name }) => name),
      store.model.rows,
    );
    this.links = svg("svg", { class: "links", "aria-hidden": "true" });
    this.nodes = el("div", {
      role: "tree",
      "aria-label": "Decision tree",
      onclick: (event) => this.#onClick(event),
      onkeydown: (event) => this.#onKey(event),
    });
    this.viewport = new Viewport(el("div.drawing", this.links, this.nodes));
    this.element = el("div.tree", this.#toolbar(), this.viewport.element, el("p.help", HELP));
    // The first view depends on the room, which is known only once the element is on the page.
    new ResizeObserver(() => requestAnimationFrame(() => this.#onResize())).observe(this.element);
  }

  async reset() {
    this.#isTooWide = false;
    this.#chooseLayout();
    await this.folding.reset(this.layout.abreast(this.viewport.width, this.cardWidth));
    this.#draw();
    this.#frame("0");
  }

  /** Show the path of a prediction that was made with `explain`. */
  async light(prediction) {
    await this.folding.light(prediction);
    this.#draw();
    this.#litEnd = String(prediction.branches?.[0]?.node ?? prediction.leaf);
    this.#frame(this.#litEnd);
  }

  scrollToLit() {
    this.#cards.get(this.#litEnd)?.scrollIntoView({ block: "center" });
  }

  async goTo(id) {
    await this.folding.unfoldTo(id);
    this.#activate({ node: this.store.node(id) });
    this.#frame(String(id));
    this.#focus(this.#items.find((item) => item.key === String(id)));
  }

  async #unfoldAll(depth) {
    this.element.ariaBusy = "true";
    await this.folding.unfoldAll(depth).finally(() => (this.element.ariaBusy = null));
    const ends = this.folding.items().filter((item) => !item.children.length);
    this.#isTooWide = ends.length > WIDEST_DIAGRAM;
    this.#chooseLayout();
    this.#draw();
    this.#frame("0");
  }

  unlight() {
    this.folding.lit = new Map();
    this.#draw();
  }

  #toolbar() {
    const zoom = (sign, label, factor) => {
      const control = button(sign, () => this.viewport.zoomBy(factor), ".zoom");
      return Object.assign(control, { ariaLabel: label, title: label });
    };
    const { leaves, trees = 1, depth } = this.store.model;
    const most = leaves / trees > MOST_UNFOLDED && depth > UNFOLDED_DEPTH ? UNFOLDED_DEPTH : null;
    const unfold = () => this.#unfoldAll(most).catch(report);
    const tools = [
      zoom("−", "Zoom out", 1 / ZOOM_STEP),
      zoom("+", "Zoom in", ZOOM_STEP),
      button("Fit", () => this.viewport.fit(), ".zoom"),
      button(most ? `Unfold ${most} levels` : "Unfold all", unfold),
      button("Reset", () => this.reset().catch(report)),
    ];
    const isMember = this.store.node(0).impurity === null;
    const legend = isMember ? el("p.legend", "A node shows what it adds") : this.palette.legend();
    return el("div.toolbar", legend, el("div.tools", tools));
  }

  #onResize() {
    const width = this.element.clientWidth;
    if (!width || width === this.drawnWidth) return;
    const before = this.layout;
    this.drawnWidth = width;
    this.#chooseLayout();
    if (!before) return this.reset().catch(report);
    this.#draw();
    if (before !== this.layout) this.#frame(this.#focused);
  }

  #chooseLayout() {
    this.layout = this.#isTooWide || this.drawnWidth < NARROWEST_DIAGRAM ? outline : diagram;
    this.element.dataset.layout = this.layout.name;
  }

  #frame(key) {
    if (this.layout === diagram) this.viewport.fit(true);
    else this.viewport.zoomTo(1);
    this.viewport.reveal(this.#cards.get(key), this.layout === diagram);
  }

  #draw() {
    const { lit } = this.folding;
    const items = (this.#items = this.folding.items());
    this.viewport.resize(this.layout.place(items, this.viewport.width, this.cardWidth));
    const keys = new Set(items.map((item) => item.key));
    if (!keys.has(this.#focused)) this.#focused = "0";
    for (const [key, card] of this.#cards) {
      if (keys.has(key)) continue;
      card.remove();
      this.#cards.delete(key);
    }
    // Cards that stay are never moved in the document, which would cost them the focus.
    let previous = null;
    for (const item of items) {
      let card = this.#cards.get(item.key);
      if (!card) {
        card = newCard(item, this.palette, this.store);
        this.#cards.set(item.key, card);
        this.nodes.insertBefore(card, previous?.nextSibling ?? null);
      }
      const id = item.node?.id;
      updateCard(card, item, { isSelected: id === this.#selected, weight: lit.get(id) });
      card.tabIndex = item.key === this.#focused ? 0 : -1;
      previous = card;
    }
    const line = (name, ends) =>
      svg("path", { class: name, d: ends.map(this.layout.link).join("") });
    const branches = items.slice(1);
    const taken = branches.filter((item) => lit.has(item.node?.id));
    fill(this.links, line("plain", branches), line("taken", taken));
    this.element.classList.toggle("predicting", lit.size > 0);
  }

  #itemAt(event) {
    const key = event.target.closest(".node")?.dataset.key;
    return this.#items.find((item) => item.key === key);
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
    const [items, isOpen] = [this.#items, item.children.length > 0];
    const at = items.indexOf(item);
    const action = {
      ArrowDown: () => this.#focus(items[at + 1]),
      ArrowUp: () => this.#focus(items[at - 1]),
      ArrowRight: () => (isOpen ? this.#focus(item.children[0]) : this.#toggle(item)),
      ArrowLeft: () => (isOpen ? this.#toggle(item) : this.#focus(item.parent)),
      Home: () => this.#focus(items[0]),
      End: () => this.#focus(items.at(-1)),
      Enter: () => this.#activate(item),
      " ": () => this.#activate(item),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #focus(item) {
    if (!item) return;
    const card = this.#cards.get(item.key);
    this.#cards.get(this.#focused).tabIndex = -1;
    this.#focused = item.key;
    card.tabIndex = 0;
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #activate(item) {
    if (!item.node) return this.#turnPage(item);
    this.#selected = item.node.id;
    this.#draw();
    this.onSelect(item.node);
  }

  #turnPage({ key, parent, step }) {
    this.folding.turnPage(parent.node.id, step);
    this.#draw();
    const find = (wanted) => this.#items.find((item) => item.key === wanted);
    this.#focus(find(key) ?? find(parent.key).children.at(step > 0 ? -1 : 0));
  }

  async #toggle({ key, node, children }) {
    if (!node?.children) return;
    const card = this.#cards.get(key);
    if (children.length) this.folding.fold(node.id);
    else await this.folding.unfold(node.id).catch(report);
    this.viewport.holding(card, () => this.#draw());
    const opened = this.#items.find((item) => item.key === key)?.children ?? [];
    for (const child of [opened.at(-1), opened[0]]) {
      if (child) this.viewport.reveal(this.#cards.get(child.key));
    }
    if (card.isConnected) this.viewport.reveal(card);
  }
}

function report(error) {
  toast(error.message);
}
