// Models side by side: their options, size and scores.

import { call, modelPath } from "../api.js";
import { ask, toast } from "../dialog.js";
import { el } from "../dom.js";
import { ALGORITHMS, count, listed, modelTitle, moment, sentence } from "../format.js";
import { field, row, scroller, select, table } from "../widgets.js";
import { SCORES, chosenTexts, kindText, mainScore, optionsText, sizeText } from "./facts.js";

const MOST_OFFERED = 100;

export function compareAddress(ids) {
  return `#/compare/${ids.map(encodeURIComponent).join("/")}`;
}

/** Offers the other models of the same target, the newest first. */
export async function chooseRival(model) {
  const query = { search: model.target.slice(0, 200), limit: MOST_OFFERED };
  const { items } = await call("models", { query });
  const rivals = items.filter(({ id, target }) => id !== model.id && target === model.target);
  if (!rivals.length) return toast(`No other model predicts ${model.target} yet.`);
  const label = (each) => [modelTitle(each), kindText(each), optionsText(each)].filter(Boolean);
  const menu = select(
    {},
    rivals.map((each) => [each.id, label(each).join(" · ")]),
  );
  const content = field("Other model", menu);
  if (await ask({ title: "Compare with another model", content, confirm: "Show both" })) {
    location.hash = compareAddress([menu.value, model.id]);
  }
}

export async function compareView(ids) {
  const models = await Promise.all(ids.map((id) => call(modelPath(id))));
  const line = (name, show) => {
    const cells = models.map((model) => show(model) ?? "–");
    const element = row(name, ...cells);
    element.classList.toggle("differs", new Set(cells).size > 1);
    return cells.some((cell) => cell !== "–") && element;
  };
  const part = (title, ...lines) => [
    el("tr", el("th.part", { colspan: models.length + 1, scope: "colgroup" }, title)),
    lines,
  ];
  const labels = new Set(models.flatMap((model) => [...chosenTexts(model).keys()]));
  const rows = [
    part(
      "Options",
      line("Predicts", (model) => model.target),
      line("Algorithm", (model) => ALGORITHMS[model.algorithm]),
      [...labels].map((label) => line(label, (model) => chosenTexts(model).get(label))),
    ),
    part(
      "Size",
      line("Training rows", (model) => count(model.rows)),
      line("Size", sizeText),
      line("Depth", (model) => count(model.depth)),
      line("Columns that matter most", mainColumns),
    ),
    part(
      "On unseen rows",
      Object.entries(SCORES).map(([key, { name, show }]) =>
        line(name, ({ evaluation }) => (evaluation?.[key] == null ? null : show(evaluation[key]))),
      ),
      line("95% interval", intervalText),
      line("Scored by", ({ evaluation }) => (evaluation ? sentence(evaluation.method) : null)),
    ),
  ];
  const headings = models.map((model) => [
    el("a", { href: `#/${modelPath(model.id)}` }, modelTitle(model)),
    el("small", moment(model.created_at)),
  ]);
  const grid = table([el("span.unseen", "Figure"), ...headings], rows, ".comparison");
  return el(
    "div.medium.stack",
    el("div", el("h1", "Compare models"), el("p.hint", "Rows that differ are in bold.")),
    new Set(models.map((model) => model.data_sha256).filter(Boolean)).size > 1 &&
      el("p.warning", "They were trained on different files, so their scores may not compare."),
    el("div.card", scroller("Comparison", grid)),
  );
}

function mainColumns({ features }) {
  const used = features.filter((feature) => feature.required);
  const names = used.sort((a, b) => b.importance - a.importance).map(({ name }) => name);
  return listed(names, 3) || null;
}

function intervalText({ evaluation }) {
  if (!evaluation) return null;
  const { key, name, show } = mainScore(evaluation);
  const ends = evaluation[`${key}_interval`];
  return ends && `${name} ${ends.map(show).join(" to ")}`;
}
