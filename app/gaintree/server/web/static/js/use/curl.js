// A curl command that predicts with this model.

import { apiUrl, modelPath } from "../api.js";
import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { currentKey } from "../key.js";
import { testedFeatures } from "../models/facts.js";
import { button, card } from "../widgets.js";

/** The command starts with typical values; `showRow` puts the user's own in. */
export function curlCard(model, cutoff) {
  const code = el("pre", { tabindex: 0, role: "group", "aria-label": "curl command" });
  let shownRow = typicalRow(model);

  function update() {
    fill(code, command(model, shownRow, cutoff.value));
  }

  function showRow(newRow) {
    shownRow = newRow;
    update();
  }

  cutoff.watch(update);
  update();
  const copyButton = button("Copy command", () => copy(code));
  return { element: card("Call it from anywhere", code, el("div.actions", copyButton)), showRow };
}

function typicalRow(model) {
  const typicalValue = ({ example, categories }) => example ?? categories?.[0] ?? null;
  return Object.fromEntries(
    testedFeatures(model).map((feature) => [feature.name, typicalValue(feature)]),
  );
}

function command(model, row, threshold) {
  const url = apiUrl(modelPath(model.id, "/predict"), { explain: true, threshold });
  const lines = [`curl ${quoted(url)}`];
  // The variable, never the key: commands get pasted into chats and kept in shell histories.
  if (currentKey()) lines.push('-H "Authorization: Bearer $GAINTREE_API_KEY"');
  lines.push("-H 'Content-Type: application/json'");
  lines.push(`-d ${quoted(JSON.stringify({ rows: [row] }))}`);
  return lines.join(" \\\n  ");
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
