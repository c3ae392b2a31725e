// The list of models, a page at a time: searching, choosing two to compare, and importing.

import { call, modelPath } from "../api.js";
import { el, fill } from "../dom.js";
import { modelTitle, moment } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { aliasList, namesOf } from "../use/aliases.js";
import { alertBox, attempt, badges, button, field, fileButton, showFailure } from "../widgets.js";
import { compareAddress } from "./compare.js";
import { kindText, mainScore, optionsText } from "./facts.js";
import { deleteModel } from "./manage.js";

const PAGE_SIZE = 20;
const LONGEST_PAGE = 1000;
const TYPING_MS = 200;

let last = { search: "", shown: 0 }; // so that Back finds the list as it was left

export async function modelListView(isReturn) {
  if (!isReturn) last = { search: "", shown: 0 };
  const [list, alert, importAlert] = [el("ul.models"), alertBox(), alertBox()];
  const status = el("p.empty", { role: "status" });
  const search = el("input", { type: "search", value: last.search, maxlength: 200, oninput });
  const more = button("Show older models", () => load(cursor));
  const compare = button(
    "Compare",
    () => (location.hash = compareAddress([...ticked])),
    ".primary",
  );
  const ticked = new Set();
  const importer = fileButton("Import a JSON export", (file) =>
    attempt(importer, importAlert, async () => {
      location.hash = `#/${modelPath((await call("models/import", { file })).id)}`;
    }),
  );
  let [cursor, turn, typing] = [null, 0, null];

  async function load(from, limit = PAGE_SIZE) {
    const mine = ++turn;
    fill(status, "Loading…");
    more.ariaBusy = "true";
    const query = { limit, cursor: from, search: last.search };
    const page = await call("models", { query }).catch((error) => error);
    if (page.items && !from) await aliases.load();
    if (mine !== turn) return;
    more.ariaBusy = null;
    fill(status);
    showFailure(alert, page instanceof Error && page, () => load(from, limit));
    if (page instanceof Error) return;
    const items = page.items.map(item);
    if (from) list.append(...items);
    else fill(list, items);
    if (from) items[0]?.querySelector("a").focus();
    cursor = page.next;
    showEnd();
  }

  function oninput() {
    last.search = search.value.trim();
    clearTimeout(typing);
    typing = setTimeout(() => load(null), TYPING_MS);
  }

  function showEnd() {
    last.shown = list.children.length;
    more.hidden = !cursor;
    compare.disabled = ticked.size < 2;
    const first = ["No models yet. ", el("a", { href: "#/new" }, "Grow the first tree"), "."];
    fill(status, !cursor && !last.shown && (last.search ? "No model matches." : first));
  }

  function item(model) {
    const tick = el("input", {
      type: "checkbox",
      checked: ticked.has(model.id),
      "aria-label": `Compare ${modelTitle(model)}`,
      onchange() {
        ticked[tick.checked ? "add" : "delete"](model.id);
        showEnd();
      },
    });
    const remove = button("Delete", onDelete, ".quiet");
    remove.ariaLabel = `Delete ${modelTitle(model)}`;
    const entry = el("li", tick, description(model), score(model), !mayOnlyPredict() && remove);
    async function onDelete() {
      if (!(await deleteModel(model))) return;
      (entry.nextSibling ?? entry.previousSibling)?.querySelector("a").focus();
      entry.remove();
      ticked.delete(model.id);
      showEnd();
    }
    return entry;
  }

  more.hidden = compare.disabled = true;
  const aliases = aliasList((items) => {
    for (const box of list.querySelectorAll("[data-model]")) {
      fill(box, badges(namesOf(box.dataset.model, items)));
    }
  });
  await load(null, Math.min(LONGEST_PAGE, Math.max(PAGE_SIZE, last.shown)));
  const finder = el(
    "div.finder",
    field("Search by name or target", search),
    el("span.hint", "Tick two or more to"),
    compare,
  );
  const heading = el("div.heading", el("h1", "Models"), !mayOnlyPredict() && importer);
  const top = [heading, importAlert, aliases.element, finder];
  return el("div.narrow.stack", top, list, status, alert, more);
}

function description(model) {
  const link = el("a", { href: `#/${modelPath(model.id)}` }, modelTitle(model));
  return el(
    "div",
    link,
    el("span", { "data-model": model.id }, badges(model.aliases)),
    el("small", `predicts ${model.target} · ${kindText(model)}`),
    el("small.chosen", optionsText(model)),
    el("small", `${moment(model.created_at)} · `, el("code", model.id)),
  );
}

function score({ evaluation }) {
  if (!evaluation) return el("div.score", el("small", "not scored"));
  const { name, value, show } = mainScore(evaluation);
  return el("div.score", el("strong", show(value)), el("small", name));
}
