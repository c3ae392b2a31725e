// The API key. It lasts as long as the tab, and travels only in the Authorization header.

import { ask, toast } from "./dialog.js";
import { el } from "./dom.js";
import { button, field } from "./widgets.js";

const STORAGE_NAME = "gaintree.key";
const SCOPE_TEXTS = { admin: "may do everything", predict: "may list models and predict" };

let key = "";
let scope = null; // until the server has said
let openDialog = null;

try {
  key = sessionStorage.getItem(STORAGE_NAME) ?? "";
} catch {
  // Storage is switched off: the key then lasts until the page is reloaded.
}

export function currentKey() {
  return key;
}

export function mayOnlyPredict() {
  return scope === "predict";
}

/** `subjectAndVerb` begins the sentence, as in "Training needs". */
export function needsAdmin(subjectAndVerb) {
  return el("p.hint", `${subjectAndVerb} an admin key. This key may only predict.`);
}

/** Find out what the present key may do. Resolves to its scope, or to null. */
export async function checkKey() {
  remember(key, await scopeOf(key).catch(() => null));
  return scope;
}

/** Resolves to whether the key has changed. Requests that are refused together share a dialog. */
export function askForKey(why) {
  openDialog ??= showDialog(why).finally(() => {
    openDialog = null;
  });
  return openDialog;
}

async function scopeOf(tried) {
  const headers = tried ? { Authorization: `Bearer ${tried}` } : {};
  const response = await fetch("key", { headers }).catch(() => {
    throw new Error("The server cannot be reached, so the key cannot be checked.");
  });
  if (response.status === 401) throw new Error("The key is not valid.");
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return (await response.json()).scope;
}

async function showDialog(why) {
  const before = key;
  const input = el("input", {
    type: "password",
    autocomplete: "off",
    autofocus: true,
    required: !key,
    pattern: "\\s*[ -~]*\\s*", // what a header can carry
  });
  const forget = ({ target }) => {
    remember("", null);
    target.closest("dialog").close();
  };
  const present = scope
    ? `The present key ${SCOPE_TEXTS[scope]}.`
    : "The present key is not accepted.";
  await ask({
    title: "Enter an API key",
    content: [
      el("p", why),
      field("API key", input, "Kept in this tab only."),
      key !== "" && el("p.hint", present, " ", button("Forget it", forget, ".link")),
    ],
    confirm: "Save key",
    async onConfirm() {
      const given = input.value.trim();
      if (!given) return;
      remember(given, await scopeOf(given));
      toast(`The key is accepted. It ${SCOPE_TEXTS[scope]}.`);
    },
  });
  return key !== before;
}

function remember(newKey, newScope) {
  key = newKey;
  scope = newScope;
  document.getElementById("set-key").textContent = key && scope ? `Key: ${scope}` : "API key";
  try {
    if (key) sessionStorage.setItem(STORAGE_NAME, key);
    else sessionStorage.removeItem(STORAGE_NAME);
  } catch {
    // Storage is switched off.
  }
}
