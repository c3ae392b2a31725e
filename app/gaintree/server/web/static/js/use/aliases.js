// Aliases: seeing them, promoting a model to one, rolling one back, and removing it.

import { alertBox, attempt, clearFailure, showFailure } from "../alerts.js";
import { modelAddress, modelPath, request, requestJson } from "../api.js";
import { ask } from "../dialog.js";
import { el, fill } from "../dom.js";
import { dateTime, modelTitle } from "../format.js";
import { mayOnlyPredict, needsAdmin } from "../key.js";
import { reworded } from "../messages.js";
import { kindText } from "../models/facts.js";
import { button, card, field, notesList } from "../widgets.js";

const ABOUT =
  "Programs call an alias, such as production, so that its model can change under them.";

function aliasPath(name, rest = "") {
  return `aliases/${encodeURIComponent(name)}${rest}`;
}

/** Nothing changes if someone else has moved the alias since it was shown. */
function move(alias, id) {
  const headers = alias.model_id ? { "If-Match": alias.model_id } : {};
  return requestJson(aliasPath(alias.name), { method: "PUT", json: { model_id: id }, headers });
}

async function described(id) {
  const model = await requestJson(modelPath(id));
  return `“${modelTitle(model)}” (${kindText(model)}, ${dateTime(model.created_at)})`;
}

class Aliases {
  items = [];

  /** `onLoad` is given the aliases each time that they have been fetched. */
  constructor(shownModelId, onLoad) {
    this.shownModelId = shownModelId;
    this.onLoad = onLoad;
    this.list = el("ul.aliases");
    this.alert = alertBox();
    this.notes = el("div", { role: "status" });
  }

  async load() {
    try {
      this.items = (await requestJson("aliases")).items;
    } catch (error) {
      showFailure(this.alert, error, () => this.load());
      return;
    }
    clearFailure(this.alert);
    const entries = this.items.map((alias) => this.#entry(alias));
    fill(this.list, entries);
    this.onLoad(this.items);
  }

  /** Make a change, and show what the server warns of and how the aliases then stand. */
  change(work) {
    return attempt(this.list, this.alert, async () => {
      const reply = await work().finally(() => this.load());
      const notes = reply?.notes ?? [];
      fill(this.notes, notes.length > 0 && el("div.warning", notesList(notes.map(reworded))));
    });
  }

  #entry(alias) {
    const { name, model_id: id } = alias;
    const model =
      id === this.shownModelId ? "This model" : el("a", { href: modelAddress(id) }, el("code", id));
    const since = ` since ${dateTime(alias.updated_at)}`;
    const entry = el("li", el("div", el("b", name), el("small", model, since)));
    if (!mayOnlyPredict()) {
      entry.append(
        this.#button("Roll back", alias, rollBack),
        this.#button("Remove", alias, remove),
      );
    }
    return entry;
  }

  #button(label, alias, action) {
    const control = button(label, () => this.change(() => action(alias)), ".link");
    control.ariaLabel = `${label} ${alias.name}`;
    return control;
  }
}

async function promote(model, alias) {
  if (alias.model_id && alias.model_id !== model.id) {
    const from = await described(alias.model_id);
    const content = el("p", `It now names ${from}. Its callers will get this model at once.`);
    const isSure = await ask({ title: `Move ${alias.name}?`, content, confirm: "Move alias" });
    if (!isSure) return null;
  }
  return move(alias, model.id);
}

async function rollBack(alias) {
  const { items: newestFirst } = await requestJson(aliasPath(alias.name, "/history"));
  const earlier = newestFirst[1];
  if (!earlier) throw new Error(`${alias.name} has never named another model.`);
  const content = el("p", `Its callers will get ${await described(earlier.model_id)} again.`);
  const isSure = await ask({ title: `Roll back ${alias.name}?`, content, confirm: "Roll back" });
  return isSure ? move(alias, earlier.model_id) : null;
}

async function remove({ name, model_id: id }) {
  const content = el("p", "Requests that use it will fail. The model stays.");
  const title = `Remove ${name}?`;
  const isSure = await ask({ title, content, confirm: "Remove alias", isDangerous: true });
  if (isSure) await request(aliasPath(name), { method: "DELETE", headers: { "If-Match": id } });
}

export function aliasNamesOf(id, aliases) {
  return aliases.filter((alias) => alias.model_id === id).map(({ name }) => name);
}

/** For the list of models. It takes no room while there are none. */
export function aliasList(onLoad) {
  const aliases = new Aliases(null, (items) => {
    element.hidden = items.length === 0;
    onLoad(items);
  });
  const element = card("Aliases", aliases.list, aliases.notes, aliases.alert);
  element.hidden = true;
  return { element, load: () => aliases.load() };
}

/** `onNames` is given the names of this model's aliases each time that they are fetched. */
export function aliasCard(model, onNames) {
  const aliases = new Aliases(model.id, (items) => onNames(aliasNamesOf(model.id, items)));
  const input = el("input", { value: "production", required: true, autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    const name = input.value.trim();
    const alias = aliases.items.find((each) => each.name === name) ?? { name };
    aliases.change(() => promote(model, alias));
  }
  const form = el("form.promote", { onsubmit }, field("Alias", input), el("button", "Promote"));
  aliases.load();
  return card(
    "Aliases",
    el("p.hint", ABOUT),
    mayOnlyPredict() ? needsAdmin("Moving one needs") : form,
    aliases.notes,
    aliases.alert,
    aliases.list,
  );
}
