// The API key. It lasts as long as the tab, and travels only in the Authorization header.

import { ask } from "./dialog.js";
import { el } from "./dom.js";
import { field } from "./widgets.js";

const ITEM = "gaintree.key";

let key = "";
let asking = null;

try {
  key = sessionStorage.getItem(ITEM) ?? "";
} catch {
  // Storage is switched off: the key then lasts until the page is reloaded.
}

export function currentKey() {
  return key;
}

/** Whether the user saved a key. Requests that are refused together share one dialog. */
export function askForKey(why) {
  asking ??= showDialog(why).finally(() => (asking = null));
  return asking;
}

async function showDialog(why) {
  const input = el("input", {
    type: "password",
    autocomplete: "off",
    autofocus: true,
    pattern: "\\s*[ -~]*\\s*", // what a header can carry
  });
  const hint = `Kept in this tab only.${key ? " Leave it empty to forget the present key." : ""}`;
  const saved = await ask({
    title: "Enter an API key",
    content: [el("p", why), field("API key", input, hint)],
    confirm: "Save key",
  });
  if (saved) remember(input.value.trim());
  return saved;
}

function remember(given) {
  key = given;
  try {
    if (key) sessionStorage.setItem(ITEM, key);
    else sessionStorage.removeItem(ITEM);
  } catch {
    // As above.
  }
}
