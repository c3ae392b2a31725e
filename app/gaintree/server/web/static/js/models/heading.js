// The top of a model's page: what it is, how it scores, and what can be done to it.

import { toastError } from "../dialog.js";
import { el, fill } from "../dom.js";
import { ALGORITHM_NAMES, count, dateTime, modelTitle } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { isEnsemble } from "../learners.js";
import { changeAndTrain } from "../train/again.js";
import { badges, button, definitionList } from "../widgets.js";
import { chooseComparison } from "./compare.js";
import { mainScore, optionsText } from "./facts.js";
import { deleteModel, renameModel } from "./manage.js";

export function modelHeading(model) {
  const title = el("h1", modelTitle(model));
  const aliases = el("span", badges(model.aliases));
  const jumps = el("div.jumps", { role: "group", "aria-label": "Go to" });
  const element = el(
    "div.model-heading",
    el("div.named", title, aliases),
    actions(model, title),
    el("div", description(model), el("p.hint.chosen", optionsText(model)), jumps),
    headline(model),
  );

  function showAliases(names) {
    fill(aliases, badges(names));
  }

  /** `sections` are the page's elements by their labels, with null for one that the model lacks. */
  function linkToSections(sections) {
    for (const [label, section] of Object.entries(sections)) {
      if (section) jumps.append(button(label, () => jumpTo(section), ".link"));
    }
  }

  return { element, showAliases, linkToSections };
}

function description(model) {
  const kind = `${ALGORITHM_NAMES[model.algorithm]} ${model.task}`;
  const facts = ` · ${kind} · ${dateTime(model.created_at)} · `;
  return el("p.hint", "Predicts ", el("b", model.target), facts, el("code", model.id));
}

function actions(model, title) {
  async function rename() {
    if (await renameModel(model)) fill(title, modelTitle(model));
  }

  async function remove() {
    if (await deleteModel(model)) location.hash = "#/models";
  }

  const compare = button("Compare", () => chooseComparison(model).catch(toastError));
  if (mayOnlyPredict()) return el("div.actions", compare);
  return el(
    "div.actions",
    button("Change and train again", () => changeAndTrain(model), ".primary"),
    compare,
    button("Rename", rename),
    button("Delete", remove),
  );
}

function jumpTo(section) {
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

function headline(model) {
  const pairs = [];
  if (model.evaluation) {
    const { name, value, format, baseline } = mainScore(model.evaluation);
    pairs.push([name, format(value)], ["Baseline", format(baseline)]);
  }
  pairs.push(["Rows", count(model.rows)]);
  if (isEnsemble(model)) pairs.push(["Trees", count(model.trees)]);
  else pairs.push(["Leaves", count(model.leaves)], ["Depth", count(model.depth)]);
  return definitionList(pairs, ".headline");
}
