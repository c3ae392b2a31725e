// The page of one model.

import { call, modelPath } from "../api.js";
import { el, fill } from "../dom.js";
import { ALGORITHMS, modelTitle, moment } from "../format.js";
import { deleteModel } from "../model-list.js";
import { Palette } from "../tree/palette.js";
import { TreeStore } from "../tree/store.js";
import { TreeView } from "../tree/view.js";
import { alertBox, button, tabs } from "../widgets.js";
import { curlCard } from "./curl.js";
import { exportsCard, scoreFileCard } from "./downloads.js";
import { predictForm } from "./predict.js";
import { confusionCard, headline, importanceCard, notesCard, scoreCard } from "./quality.js";
import { working } from "./working.js";

const [WORKING_TAB, PREDICT_TAB] = [0, 1];

export async function modelView(name) {
  const model = await call(modelPath(name));
  const [store, palette] = [new TreeStore(model), new Palette(model)];
  // A key that may only predict is refused the tree, and the rest of the page still serves it.
  const refusal = await store.start().catch((error) => error);
  const tree = refusal ? null : new TreeView(store, palette, select);
  const curl = curlCard(model, store);
  const workingPane = el("div.working");
  const side = tabs("About the tree", [
    ["Working", workingPane],
    ["Predict", predictForm(model, store, palette, tree, curl.showRow)],
  ]);
  let shown = null;

  async function showWorking(node) {
    shown = node;
    const failure = await store.loadChildren(node.id).catch((error) => error);
    if (shown !== node) return;
    fill(workingPane, failure ? alertBox(failure.message) : working(node, store, palette));
    side.panels[WORKING_TAB].scrollTop = 0;
  }

  async function select(node) {
    side.show(WORKING_TAB);
    await showWorking(node);
    // On a narrow screen the working lies under the tree, perhaps out of sight.
    const { top } = side.element.getBoundingClientRect();
    const hiddenBy = top - 0.7 * innerHeight;
    if (hiddenBy > 0 && top >= tree.element.getBoundingClientRect().bottom) scrollBy(0, hiddenBy);
  }

  if (tree) showWorking(store.node(0));
  else {
    fill(workingPane, el("p.hint", "There is no working without the tree."));
    side.show(PREDICT_TAB);
  }
  return el(
    "div.stack",
    el("div.model-heading", title(model), headline(model), deleteButton(model)),
    el(
      "section.workbench",
      { "aria-label": "The tree" },
      tree?.element ?? el("div.card", alertBox(`The tree cannot be shown. ${refusal.message}`)),
      side.element,
    ),
    el("div.cards", scoreCard(model), importanceCard(model), confusionCard(model)),
    notesCard(model),
    el("div.cards", scoreFileCard(model), exportsCard(model), curl.element),
  );
}

function title(model) {
  const facts = ` · ${ALGORITHMS[model.algorithm]} ${model.task} · ${moment(model.created_at)}`;
  const about = el("p.hint", "Predicts ", el("b", model.target), facts);
  return el("div", el("h1", modelTitle(model)), about);
}

function deleteButton(model) {
  return button("Delete", async () => {
    if (await deleteModel(model)) location.hash = "#/models";
  });
}
