// Renaming and deleting a model.

import { modelPath, request, requestJson } from "../api.js";
import { ask, toast } from "../dialog.js";
import { el } from "../dom.js";
import { modelTitle } from "../format.js";
import { field } from "../widgets.js";

/** Resolves to whether `model` has a new name. */
export function renameModel(model) {
  const input = el("input", { value: model.name, maxlength: 200, autofocus: true });
  return ask({
    title: "Rename the model",
    content: field("Name", input),
    confirm: "Save name",
    async onConfirm() {
      const json = { name: input.value.trim() || null };
      const renamed = await requestJson(modelPath(model.id), { method: "PATCH", json });
      model.name = renamed.name;
    },
  });
}

/** Asks first. Resolves to whether the model is gone. */
export function deleteModel(model) {
  return ask({
    title: `Delete “${modelTitle(model)}”?`,
    content: el("p", "Requests for its predictions will fail. This cannot be undone."),
    confirm: "Delete model",
    isDangerous: true,
    async onConfirm() {
      await request(modelPath(model.id), { method: "DELETE" }).catch((error) => {
        const isAlreadyGone = error.status === 404;
        if (!isAlreadyGone) throw error;
      });
      toast("The model is deleted.");
    },
  });
}
