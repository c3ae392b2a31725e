// The page of one model.

import { call, modelPath } from "../api.js";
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

export async function modelView(name) {
  const model = await call(modelPath(name));
  const cutoff = new Cutoff(model);
  const [heading, curl] = [modelHeading(model), curlCard(model, cutoff)];
  const bench = new Workbench(model, cutoff, curl.showRow);
  const isAdmin = !mayOnlyPredict();
  const hasLeaves = isAdmin && !isEnsemble(model);
  const [leaves] = await Promise.all([
    hasLeaves && leavesCard(model, (id) => bench.goTo(id)),
    bench.showTree(0),
  ]);
  const exports = isAdmin && exportsCard(model, cutoff, () => bench.store);
  const parts = {
    Notes: notesCard(model),
    Scores: el("div.cards", scoreCard(model), sizesCard(model), importanceCard(model)),
    "Cut-off": cutoffCard(model, cutoff),
    Leaves: leaves,
    Errors: model.evaluation && el("div.cards", confusionCard(model), calibrationCard(model)),
    Files: el("div.cards", scoreFileCard(model, cutoff), driftCard(model)),
    "Export and serve": el(
      "div.cards",
      exports,
      aliasCard(model, heading.showAliases),
      curl.element,
    ),
  };
  heading.showParts(parts);
  return el("div.stack", heading.element, bench.element, Object.values(parts));
}
