// The list of models, a page at a time: searching, choosing two to compare, and importing.

import { alertBox, attempt, clearFailure, showFailure } from "../alerts.js";
import { modelAddress, requestJson } from "../api.js";
import { el, fill } from "../dom.js";
import { dateTime, modelTitle } from "../format.js";
import { mayOnlyPredict } from "../key.js";
import { aliasList, aliasNamesOf } from "../use/aliases.js";
import { clamp, settled } from "../util.js";
import { badges, button, field, fileButton } from "../widgets.js";
import { compareAddress } from "./compare.js";
import { kindText, mainScore, optionsText } from "./facts.js";
import { deleteModel } from "./manage.js";

const PAGE_SIZE = 20;
const LARGEST_PAGE = 1000; // that the API gives
const TYPING_PAUSE_MS = 200;

let remembered = { search: "", shownCount: 0 }; // so that Back finds the list as it was left

export async function modelListView(isReturn) {
  if (!isReturn) remembered = { search: "", shownCount: 0 };
  const list = new ModelList();
  await list.loadFirstPage(clamp(remembered.shownCount, PAGE_SIZE, LARGEST_PAGE));
  return list.element;
}

class ModelList {
  #tickedIds = new Set();
  #nextCursor = null;
  #latestRequest = 0;
  #typingTimer = null;

  constructor() {
    this.list = el("ul.models");
    this.status = el("p.empty", { role: "status" });
    this.alert = alertBox();
    this.aliases = aliasList((aliases) => this.#showBadges(aliases));
    this.more = button("Show older models", () => this.#load(this.#nextCursor, PAGE_SIZE));
    this.more.hidden = true;
    this.compare = button("Compare", () => this.#compareTicked(), ".primary");
    this.compare.disabled = true;
    const importAlert = alertBox();
    this.element = el(
      "div.narrow.stack",
      el("div.heading", el("h1", "Models"), !mayOnlyPredict() && importButton(importAlert)),
      importAlert,
      this.aliases.element,
      el("div.finder", this.#searchField(), el("span.hint", "Tick two or more to"), this.compare),
      this.list,
      this.status,
      this.alert,
      this.more,
    );
  }

  loadFirstPage(limit = PAGE_SIZE) {
    return this.#load(null, limit);
  }

  /** With a cursor the page is added to the list. Without one it replaces the list. */
  async #load(cursor, limit) {
    const thisRequest = ++this.#latestRequest;
    fill(this.status, "Loading…");
    this.more.ariaBusy = "true";
    const query = { limit, cursor, search: remembered.search };
    const { value: page, error } = await settled(requestJson("models", { query }));
    if (!error && !cursor) await this.aliases.load();
    if (thisRequest !== this.#latestRequest) return;
    this.more.ariaBusy = null;
    this.status.replaceChildren();
    if (error) {
      showFailure(this.alert, error, () => this.#load(cursor, limit));
      return;
    }
    clearFailure(this.alert);
    const entries = page.items.map((model) => this.#entry(model));
    if (cursor) {
      this.list.append(...entries);
      entries[0]?.querySelector("a").focus();
    } else {
      fill(this.list, entries);
    }
    this.#nextCursor = page.next;
    this.#updateControls();
  }

  #searchField() {
    const input = el("input", { type: "search", value: remembered.search, maxlength: 200 });
    input.addEventListener("input", () => {
      remembered.search = input.value.trim();
      clearTimeout(this.#typingTimer);
      this.#typingTimer = setTimeout(() => this.loadFirstPage(), TYPING_PAUSE_MS);
    });
    return field("Search by name or target", input);
  }

  #updateControls() {
    remembered.shownCount = this.list.children.length;
    this.more.hidden = !this.#nextCursor;
    this.compare.disabled = this.#tickedIds.size < 2;
    const isEmpty = remembered.shownCount === 0 && !this.#nextCursor;
    fill(this.status, isEmpty && emptyListMessage());
  }

  #entry(model) {
    const checkbox = el("input", {
      type: "checkbox",
      checked: this.#tickedIds.has(model.id),
      "aria-label": `Compare ${modelTitle(model)}`,
    });
    checkbox.addEventListener("change", () => {
      if (checkbox.checked) this.#tickedIds.add(model.id);
      else this.#tickedIds.delete(model.id);
      this.#updateControls();
    });
    const entry = el("li", checkbox, description(model), score(model));
    if (!mayOnlyPredict()) {
      const remove = button("Delete", () => this.#delete(model, entry), ".quiet");
      remove.ariaLabel = `Delete ${modelTitle(model)}`;
      entry.append(remove);
    }
    return entry;
  }

  async #delete(model, entry) {
    const isGone = await deleteModel(model);
    if (!isGone) return;
    const neighbour = entry.nextSibling ?? entry.previousSibling;
    neighbour?.querySelector("a").focus();
    entry.remove();
    this.#tickedIds.delete(model.id);
    this.#updateControls();
  }

  #compareTicked() {
    location.hash = compareAddress([...this.#tickedIds]);
  }

  #showBadges(aliases) {
    for (const holder of this.list.querySelectorAll("[data-model]")) {
      fill(holder, badges(aliasNamesOf(holder.dataset.model, aliases)));
    }
  }
}

function importButton(alert) {
  const control = fileButton("Import a JSON export", (file) =>
    attempt(control, alert, async () => {
      const model = await requestJson("models/import", { file });
      location.hash = modelAddress(model.id);
    }),
  );
  return control;
}

function emptyListMessage() {
  if (remembered.search) return "No model matches.";
  return ["No models yet. ", el("a", { href: "#/new" }, "Grow the first tree"), "."];
}

function description(model) {
  return el(
    "div",
    el("a", { href: modelAddress(model.id) }, modelTitle(model)),
    el("span", { "data-model": model.id }, badges(model.aliases)),
    el("small", `predicts ${model.target} · ${kindText(model)}`),
    el("small.chosen", optionsText(model)),
    el("small", `${dateTime(model.created_at)} · `, el("code", model.id)),
  );
}

function score({ evaluation }) {
  if (!evaluation) return el("div.score", el("small", "not scored"));
  const { name, value, format } = mainScore(evaluation);
  return el("div.score", el("strong", format(value)), el("small", name));
}
