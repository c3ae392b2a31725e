// The top of a model's page: what it is, how it scores, and what can be done to it.

import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { ALGORITHMS, count, modelTitle, moment } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { isEnsemble } from "../learners.js";
import { changeAndTrain } from "../train/again.js";
import { badges, button, figures } from "../widgets.js";
import { chooseRival } from "./compare.js";
import { mainScore, optionsText } from "./facts.js";
import { deleteModel, renameModel } from "./manage.js";

export function modelHeading(model) {
  const [title, aliases] = [el("h1", modelTitle(model)), el("span")];
  const facts = [`${ALGORITHMS[model.algorithm]} ${model.task}`, moment(model.created_at)];
  const about = ["Predicts ", el("b", model.target), ` · ${facts.join(" · ")} · `];
  const rename = async () => (await renameModel(model)) && fill(title, modelTitle(model));
  const remove = async () => (await deleteModel(model)) && (location.hash = "#/models");
  const isAdmin = !mayOnlyPredict();
  const actions = el(
    "div.actions",
    isAdmin && button("Change and train again", () => changeAndTrain(model), ".primary"),
    button("Compare", () => chooseRival(model).catch((error) => toast(error.message))),
    isAdmin && [button("Rename", rename), button("Delete", remove)],
  );
  const showAliases = (names) => fill(aliases, badges(names));
  showAliases(model.aliases);
  const jumps = el("div.jumps", { role: "group", "aria-label": "Go to" });
  const jump = ([label, part]) => part && button(label, () => goTo(part), ".link");
  const showParts = (parts) => fill(jumps, Object.entries(parts).map(jump));
  const chosen = el("p.hint.chosen", optionsText(model));
  const element = el(
    "div.model-heading",
    el("div.named", title, aliases),
    actions,
    el("div", el("p.hint", about, el("code", model.id)), chosen, jumps),
    headline(model),
  );
  return { element, showAliases, showParts };
}

function goTo(part) {
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  part.scrollIntoView();
}

function headline(model) {
  const { evaluation, rows, trees, leaves, depth } = model;
  const size = isEnsemble(model) ? { Trees: trees } : { Leaves: leaves, Depth: depth };
  const pairs = Object.entries({ Rows: rows, ...size }).map(([name, n]) => [name, count(n)]);
  if (evaluation) {
    const { name, value, show, baseline } = mainScore(evaluation);
    pairs.unshift([name, show(value)], ["Baseline", show(baseline)]);
  }
  return figures(pairs, ".headline");
}
