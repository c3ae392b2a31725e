// The list of models, a page at a time, and deleting and importing one.

import { call, modelPath, request } from "./api.js";
import { ask, toast } from "./dialog.js";
import { el } from "./dom.js";
import { ALGORITHMS, counted, modelTitle, moment, percent } from "./format.js";
import { alertBox, attempt, button, fileButton } from "./widgets.js";

const PAGE_SIZE = 20;

export function modelListView() {
  const list = el("ul.models");
  const alert = alertBox();
  const empty = el(
    "p.card.empty",
    { hidden: true },
    "No models yet. ",
    el("a", { href: "#/" }, "Grow the first tree"),
    ".",
  );
  const more = button("Show older models", loadPage);
  const importer = fileButton("Import a JSON export", (file) =>
    attempt(importer, alert, async () => {
      location.hash = `#/${modelPath((await call("models/import", { file })).id)}`;
    }),
  );
  let cursor = null;

  function loadPage() {
    return attempt(more, alert, async () => {
      const page = await call("models", { query: { limit: PAGE_SIZE, cursor } });
      const items = page.items.map(item);
      list.append(...items);
      if (cursor) items[0]?.querySelector("a").focus();
      cursor = page.next;
      showEnd();
    });
  }

  function showEnd() {
    more.hidden = !cursor;
    empty.hidden = Boolean(cursor) || list.children.length > 0;
  }

  function item(model) {
    const remove = button("Delete", onDelete, ".quiet");
    remove.ariaLabel = `Delete ${modelTitle(model)}`;
    const entry = el("li", description(model), score(model), remove);
    async function onDelete() {
      if (!(await deleteModel(model))) return;
      (entry.nextSibling ?? entry.previousSibling)?.querySelector("a").focus();
      entry.remove();
      showEnd();
    }
    return entry;
  }

  more.hidden = true;
  loadPage();
  const heading = el("div.heading", el("h1", "Models"), importer);
  return el("div.narrow.stack", heading, alert, list, empty, more);
}

function description(model) {
  const facts = [
    `predicts ${model.target}`,
    ALGORITHMS[model.algorithm],
    counted(model.rows, "row"),
    counted(model.leaves, "leaf", "leaves"),
    moment(model.created_at),
  ];
  const link = el("a", { href: `#/${modelPath(model.id)}` }, modelTitle(model));
  return el("div", link, el("small", facts.join(" · ")));
}

function score({ evaluation }) {
  if (!evaluation) return el("div.score", el("small", "not scored"));
  const [value, name] =
    "accuracy" in evaluation
      ? [percent(evaluation.accuracy, 1), "accuracy"]
      : [evaluation.r2?.toFixed(3) ?? "–", "R²"];
  return el("div.score", el("strong", value), el("small", name));
}

/** Asks first. Resolves to whether the model is gone. */
export async function deleteModel(model) {
  const confirmed = await ask({
    title: `Delete “${modelTitle(model)}”?`,
    content: el("p", "Requests for its predictions will fail. This cannot be undone."),
    confirm: "Delete model",
    isDangerous: true,
  });
  if (!confirmed) return false;
  try {
    await request(modelPath(model.id), { method: "DELETE" });
  } catch (error) {
    toast(error.message);
    return error.status === 404;
  }
  toast("The model is deleted.");
  return true;
}
