// Training a model's table again with one thing changed.

import { ask } from "../dialog.js";
import { el } from "../dom.js";
import { field } from "../widgets.js";
import { fileOf, keepFile, train } from "./jobs.js";
import { applicable, optionsOf } from "./options.js";
import { openSetup } from "./view.js";

export async function changeAndTrain(model) {
  const file = await tableOf(model);
  if (file) openSetup(file, { ...optionsOf(model), name: model.name });
}

/** `origin` is the control that asked for it, as `train` takes it. */
export async function trainAgain(model, changes, origin) {
  const file = await tableOf(model);
  if (!file) return;
  const options = applicable({ ...optionsOf(model), name: model.name, ...changes });
  await train(file, options, origin);
}

/** The file that a model was trained on. The user is asked if this tab does not have it. */
async function tableOf(model) {
  if (fileOf(model)) return fileOf(model);
  const input = el("input", { type: "file", required: true });
  const why = el("p", "The server keeps models, not tables. The options are filled in for you.");
  const content = [why, field("The table that it was trained on", input)];
  const isChosen = await ask({ title: "Choose the table again", content, confirm: "Go on" });
  if (!isChosen) return null;
  const [file] = input.files;
  keepFile(model, file);
  return file;
}
