// A curl command that predicts with this model.

import { address, modelPath } from "../api.js";
import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { currentKey } from "../key.js";
import { button, card } from "../widgets.js";

/** The command starts with typical values; `showRow` puts the user's own in. */
export function curlCard(model, cutoff) {
  const code = el("pre", { tabindex: 0, role: "group", "aria-label": "curl command" });
  const tested = model.features.filter((feature) => feature.required);
  let shown = Object.fromEntries(
    tested.map(({ name, example, categories }) => [name, example ?? categories?.[0] ?? null]),
  );
  const showRow = (row) => fill(code, command(model, (shown = row), cutoff.value));
  showRow(shown);
  cutoff.watch(() => showRow(shown));
  const copier = el(
    "div.actions",
    button("Copy command", () => copy(code)),
  );
  return { element: card("Call it from anywhere", code, copier), showRow };
}

function command(model, row, threshold) {
  const url = address(modelPath(model.id, "/predict"), { explain: true, threshold });
  const lines = [
    `curl ${quoted(url)}`,
    // The variable, never the key: commands get pasted into chats and kept in shell histories.
    currentKey() && '-H "Authorization: Bearer $GAINTREE_API_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify({ rows: [row] }))}`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

/** Between single quotes a POSIX shell expands nothing. */
function quoted(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    toast("The command is copied.");
  } catch {
    // Browsers keep the clipboard from a page served over plain HTTP by another machine.
    getSelection().selectAllChildren(code);
    toast("The command is selected. Press Ctrl+C or ⌘C to copy it.");
  }
}
