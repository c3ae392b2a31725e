// The drawn tree, beside the chosen node and the form that predicts.

import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { count } from "../format.js";
import { mayOnlyPredict, needsAdmin } from "../key.js";
import { isEnsemble } from "../learners.js";
import { nodePanel } from "../node/panel.js";
import { Palette } from "../tree/palette.js";
import { TreeStore } from "../tree/store.js";
import { TreeView } from "../tree/view.js";
import { predictForm } from "../use/predict.js";
import { alertBox, showFailure, tabs } from "../widgets.js";

const [NODE_TAB, PREDICT_TAB] = [0, 1];

export class Workbench {
  tree = null;
  #shown = null; // the node in the panel

  constructor(model, cutoff, onRow) {
    Object.assign(this, { model, cutoff, palette: new Palette(model) });
    this.store = new TreeStore(model, 0);
    [this.frame, this.panel] = [el("div.frame"), el("div.working")];
    const form = predictForm(this, onRow);
    if (mayOnlyPredict()) {
      const why = needsAdmin("The tree, its leaves, exports and training need");
      this.element = el("section.card.stack", el("h2", "Predict"), why, form);
      return;
    }
    this.side = tabs("About the model", [
      ["Node", this.panel],
      ["Predict", form],
    ]);
    if (isEnsemble(model)) this.side.show(PREDICT_TAB);
    const left = el("div.left", isEnsemble(model) && this.#picker(), this.frame);
    this.element = el("section.workbench", { "aria-label": "The tree" }, left, this.side.element);
    cutoff.watch(() => this.#shown && this.#showNode(this.#shown));
  }

  /** Of an ensemble, the tree with this number; otherwise 0. */
  async showTree(number) {
    if (mayOnlyPredict()) return;
    const store = (this.store = new TreeStore(this.model, number));
    const failure = await store.start().catch((error) => error);
    if (store !== this.store) return;
    this.tree = failure ? null : new TreeView(store, this.palette, (node) => this.#select(node));
    fill(this.frame, this.tree?.element ?? alertBox());
    if (failure) showFailure(this.frame.firstChild, failure, () => this.showTree(number));
    else await this.#showNode(store.node(0));
  }

  /** Unfold the way to a node, select it, and bring the tree into view. */
  async goTo(id) {
    await this.tree?.goTo(id).catch((error) => toast(error.message));
    this.element.scrollIntoView({ block: "start" });
  }

  #picker() {
    const last = this.model.trees - 1;
    const input = el("input", { type: "number", min: 0, max: last, value: 0, required: true });
    input.addEventListener("change", () => input.reportValidity() && this.showTree(input.value));
    const about = `of 0 to ${count(last)}. The answer is the sum of all; one alone says little.`;
    return el("p.picker", el("label", "Tree ", input), el("span.hint", about));
  }

  async #showNode(node) {
    const { store, palette } = this;
    const threshold = this.cutoff.value;
    this.#shown = node;
    const detail = await store.detail(node.id, threshold).catch((error) => error);
    if (this.#shown !== node || threshold !== this.cutoff.value) return;
    const isFailure = detail instanceof Error;
    fill(this.panel, isFailure ? alertBox() : nodePanel(node, detail, store, palette));
    if (isFailure) showFailure(this.panel.firstChild, detail, () => this.#showNode(node));
    this.side.panels[NODE_TAB].scrollTop = 0;
  }

  async #select(node) {
    this.side.show(NODE_TAB);
    await this.#showNode(node);
    // On a narrow screen the panel lies under the tree, perhaps out of sight.
    const { top } = this.side.element.getBoundingClientRect();
    const hiddenBy = top - 0.7 * innerHeight;
    if (hiddenBy > 0 && top >= this.frame.getBoundingClientRect().bottom) scrollBy(0, hiddenBy);
  }
}
