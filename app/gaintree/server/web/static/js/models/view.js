// The page of one model.

import { modelPath, requestJson } from "../api.js";
import { el } from "../dom.js";
import { mayOnlyPredict } from "../key.js";
import { isEnsemble } from "../learners.js";
import { leavesCard } from "../node/leaves.js";
import { calibrationCard } from "../scores/calibration.js";
import { Cutoff, cutoffCard } from "../scores/cutoff.js";
import { confusionCard, importanceCard, notesCard, scoreCard } from "../scores/quality.js";
import { sizesCard } from "../scores/sizes.js";
import { aliasCard } from "../use/aliases.js";
import { curlCard } from "../use/curl.js";
import { exportsCard } from "../use/exports.js";
import { driftCard, scoreFileCard } from "../use/files.js";
import { modelHeading } from "./heading.js";
import { Workbench } from "./workbench.js";

export async function modelView(idOrAlias) {
  const model = await requestJson(modelPath(idOrAlias));
  const cutoff = new Cutoff(model);
  const heading = modelHeading(model);
  const curl = curlCard(model, cutoff);
  const workbench = new Workbench(model, cutoff, curl.showRow);
  const isAdmin = !mayOnlyPredict();
  const listsLeaves = isAdmin && !isEnsemble(model);
  const [leaves] = await Promise.all([
    listsLeaves ? leavesCard(model, (id) => workbench.goTo(id)) : null,
    workbench.showTree(0),
  ]);
  const sections = {
    Notes: notesCard(model),
    Scores: el("div.cards", scoreCard(model), sizesCard(model), importanceCard(model)),
    "Cut-off": cutoffCard(model, cutoff),
    Leaves: leaves,
    Errors: model.evaluation ? el("div.cards", confusionCard(model), calibrationCard(model)) : null,
    Files: el("div.cards", scoreFileCard(model, cutoff), driftCard(model)),
    "Export and serve": el(
      "div.cards",
      isAdmin && exportsCard(model, cutoff, () => workbench.store.treeIndex),
      aliasCard(model, heading.showAliases),
      curl.element,
    ),
  };
  heading.linkToSections(sections);
  return el("div.stack", heading.element, workbench.element, Object.values(sections));
}
