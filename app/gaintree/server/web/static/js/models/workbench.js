// The drawn tree, beside the chosen node and the form that predicts.

import { fillWithFailure } from "../alerts.js";
import { toastError } from "../dialog.js";
import { el, fill } from "../dom.js";
import { count } from "../format.js";
import { mayOnlyPredict, needsAdmin } from "../key.js";
import { isEnsemble } from "../learners.js";
import { nodePanel } from "../node/panel.js";
import { Palette } from "../tree/palette.js";
import { TreeStore } from "../tree/store.js";
import { TreeView } from "../tree/view.js";
import { predictForm } from "../use/predict.js";
import { settled } from "../util.js";
import { tabs } from "../widgets.js";

const NODE_TAB = 0;
const PREDICT_TAB = 1;
const LOWEST_PANEL_TOP = 0.7; // as a share of the window's height

export class Workbench {
  treeView = null;
  #shownNode = null;

  /** `onRow` is given each row that the form has predicted. */
  constructor(model, cutoff, onRow) {
    this.model = model;
    this.cutoff = cutoff;
    this.palette = new Palette(model);
    this.store = new TreeStore(model, 0);
    this.frame = el("div.frame");
    this.panel = el("div.working");
    const form = predictForm(this, onRow);
    if (mayOnlyPredict()) {
      const why = needsAdmin("The tree, its leaves, exports and training need");
      this.element = el("section.card.stack", el("h2", "Predict"), why, form);
      return;
    }
    this.tabs = tabs("About the model", [
      ["Node", this.panel],
      ["Predict", form],
    ]);
    if (isEnsemble(model)) this.tabs.show(PREDICT_TAB);
    const left = el("div.left", isEnsemble(model) && this.#treePicker(), this.frame);
    this.element = el("section.workbench", { "aria-label": "The tree" }, left, this.tabs.element);
    cutoff.watch(() => {
      if (this.#shownNode) this.#showNode(this.#shownNode);
    });
  }

  /** `treeIndex` picks one of an ensemble's trees, and is otherwise 0. */
  async showTree(treeIndex) {
    if (mayOnlyPredict()) return;
    const store = new TreeStore(this.model, treeIndex);
    this.store = store;
    const { error } = await settled(store.start());
    if (store !== this.store) return; // another tree has been picked since
    if (error) {
      this.treeView = null;
      fillWithFailure(this.frame, error, () => this.showTree(treeIndex));
      return;
    }
    this.treeView = new TreeView(store, this.palette, (node) => this.#select(node));
    fill(this.frame, this.treeView.element);
    await this.#showNode(store.root);
  }

  /** Unfold the way to a node, select it, and bring the tree into view. */
  async goTo(id) {
    await this.treeView?.goTo(id).catch(toastError);
    this.element.scrollIntoView({ block: "start" });
  }

  #treePicker() {
    const last = this.model.trees - 1;
    const input = el("input", { type: "number", min: 0, max: last, value: 0, required: true });
    input.addEventListener("change", () => {
      if (input.reportValidity()) this.showTree(input.value);
    });
    const about = `of 0 to ${count(last)}. The answer is the sum of all; one alone says little.`;
    return el("p.picker", el("label", "Tree ", input), el("span.hint", about));
  }

  async #showNode(node) {
    const { store, palette } = this;
    const threshold = this.cutoff.value;
    this.#shownNode = node;
    const { value: detail, error } = await settled(store.detail(node.id, threshold));
    if (this.#shownNode !== node || threshold !== this.cutoff.value) return;
    if (error) fillWithFailure(this.panel, error, () => this.#showNode(node));
    else fill(this.panel, nodePanel(node, detail, store, palette));
    this.tabs.panels[NODE_TAB].scrollTop = 0;
  }

  async #select(node) {
    this.tabs.show(NODE_TAB);
    await this.#showNode(node);
    // On a narrow screen the panel lies under the tree, perhaps out of sight.
    const { top } = this.tabs.element.getBoundingClientRect();
    const isUnderTree = top >= this.frame.getBoundingClientRect().bottom;
    const tooLowBy = top - LOWEST_PANEL_TOP * innerHeight;
    if (isUnderTree && tooLowBy > 0) scrollBy(0, tooLowBy);
  }
}
