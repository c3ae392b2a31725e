// Training a model's table again with one thing changed.

import { ask } from "../dialog.js";
import { el } from "../dom.js";
import { prunesByDefault } from "../learners.js";
import { field } from "../widgets.js";
import { fileOf, keepFile, train } from "./jobs.js";
import { applicable } from "./options.js";
import { openSetup } from "./view.js";

/** A model's options, without those that only repeat a default. */
export function optionsOf({ options, algorithm }) {
  const chosen = { ...options, algorithm };
  if (chosen.evaluate) delete chosen.evaluate;
  if (chosen.prune === prunesByDefault(algorithm)) delete chosen.prune;
  return chosen;
}

export async function changeAndTrain(model) {
  const file = await tableOf(model);
  if (file) openSetup(file, { ...optionsOf(model), name: model.name });
}

export async function trainAgain(model, changes, origin) {
  const file = await tableOf(model);
  if (!file) return;
  const options = applicable({ ...optionsOf(model), name: model.name, ...changes });
  const weights = options.class_weight;
  if (typeof weights === "object") options.class_weight = JSON.stringify(weights);
  await train(file, options, origin);
}

async function tableOf(model) {
  if (fileOf(model)) return fileOf(model);
  const input = el("input", { type: "file", required: true });
  const why = el("p", "The server keeps models, not tables. The options are filled in for you.");
  const content = [why, field("The table that it was trained on", input)];
  if (!(await ask({ title: "Choose the table again", content, confirm: "Go on" }))) return null;
  keepFile(model, input.files[0]);
  return input.files[0];
}
