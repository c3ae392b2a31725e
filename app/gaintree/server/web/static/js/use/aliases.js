// Aliases: seeing them, promoting a model to one, rolling one back, and removing it.

import { call, modelPath, request } from "../api.js";
import { ask } from "../dialog.js";
import { el, fill } from "../dom.js";
import { modelTitle, moment } from "../format.js";
import { mayOnlyPredict, needsAdmin } from "../key.js";
import { kindText } from "../models/facts.js";
import { alertBox, attempt, button, card, field, notesList, showFailure } from "../widgets.js";

const ABOUT =
  "Programs call an alias, such as production, so that its model can change under them.";

function aliasPath(name, rest = "") {
  return `aliases/${encodeURIComponent(name)}${rest}`;
}

/** Nothing changes if someone else has moved the alias since it was shown. */
function move(alias, id) {
  const headers = alias.model_id ? { "If-Match": alias.model_id } : {};
  return call(aliasPath(alias.name), { method: "PUT", json: { model_id: id }, headers });
}

async function described(id) {
  const model = await call(modelPath(id));
  return `“${modelTitle(model)}” (${kindText(model)}, ${moment(model.created_at)})`;
}

class Aliases {
  items = [];

  constructor(currentId, onLoad) {
    Object.assign(this, { currentId, onLoad, list: el("ul.aliases"), alert: alertBox() });
    this.notes = el("div", { role: "status" });
  }

  async load() {
    try {
      this.items = (await call("aliases")).items;
    } catch (error) {
      return showFailure(this.alert, error, () => this.load());
    }
    showFailure(this.alert, null);
    fill(
      this.list,
      this.items.map((alias) => this.#entry(alias)),
    );
    this.onLoad(this.items);
  }

  /** Make a change, and show what the server warns of and how the aliases then stand. */
  change(work) {
    return attempt(this.list, this.alert, async () => {
      const moved = await work().finally(() => this.load());
      fill(this.notes, moved?.notes?.length > 0 && el("div.warning", notesList(moved.notes)));
    });
  }

  #entry(alias) {
    const { name, model_id: id } = alias;
    const link = el("a", { href: `#/${modelPath(id)}` }, el("code", id));
    const action = (label, work) => {
      const control = button(label, () => this.change(() => work(alias)), ".link");
      return Object.assign(control, { ariaLabel: `${label} ${name}` });
    };
    const since = ` since ${moment(alias.updated_at)}`;
    return el(
      "li",
      el("div", el("b", name), el("small", id === this.currentId ? "This model" : link, since)),
      !mayOnlyPredict() && [action("Roll back", rollBack), action("Remove", remove)],
    );
  }
}

async function promote(model, alias) {
  if (alias.model_id && alias.model_id !== model.id) {
    const from = await described(alias.model_id);
    const content = el("p", `It now names ${from}. Its callers will get this model at once.`);
    if (!(await ask({ title: `Move ${alias.name}?`, content, confirm: "Move alias" }))) return null;
  }
  return move(alias, model.id);
}

async function rollBack(alias) {
  const [, earlier] = (await call(aliasPath(alias.name, "/history"))).items;
  if (!earlier) throw new Error(`${alias.name} has never named another model.`);
  const content = el("p", `Its callers will get ${await described(earlier.model_id)} again.`);
  const isSure = await ask({ title: `Roll back ${alias.name}?`, content, confirm: "Roll back" });
  return isSure ? move(alias, earlier.model_id) : null;
}

async function remove({ name, model_id: id }) {
  const content = el("p", "Requests that use it will fail. The model stays.");
  if (
    await ask({ title: `Remove ${name}?`, content, confirm: "Remove alias", isDangerous: true })
  ) {
    await request(aliasPath(name), { method: "DELETE", headers: { "If-Match": id } });
  }
}

export function namesOf(id, aliases) {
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

/** `onNames` hears of the aliases that name this model. */
export function aliasCard(model, onNames) {
  const aliases = new Aliases(model.id, (items) => onNames(namesOf(model.id, items)));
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
