// A chosen file: its preview, the options, and the button that trains.

import { call, modelPath } from "../api.js";
import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { counted, fileStem } from "../format.js";
import { alertBox, attempt, field, fileButton, option } from "../widgets.js";
import { trainAsJob } from "./job.js";
import { algorithmField, caseField, chosenOptions, fileOptions, treeOptions } from "./options.js";
import { previewTable } from "./preview.js";

const SHAPES_COLUMNS = ["separator", "header", "skip", "sheet", "encoding"];
const LEAVES_PREVIEW = ["name", "max_depth", "max_leaves", "min_leaf", "prune", "evaluate"];

export function setup(file, openAnother) {
  const overrides = new Map(); // column → "ignore", "categorical" or "numeric"
  const facts = el("p.hint", { role: "status" }, "Reading the file…");
  const target = el("select", { name: "target" });
  const name = el("input", { name: "name", maxlength: 200, value: fileStem(file) });
  const train = el("button.primary", "Train");
  const [alert, progress, notes] = [alertBox(), el("div.job"), el("ul.notes")];
  const preview = el("section.card.stack", { hidden: true });
  const reading = fileOptions(caseField());
  const mainFields = [field("Column to predict", target), algorithmField(), field("Name", name)];
  const form = el(
    "form.card.stack",
    { onchange, onsubmit, "aria-label": "Training options" },
    el("div.fields.main", mainFields, train),
    progress,
    alert,
    el("div", treeOptions(), reading),
  );
  let previews = 0;

  function query() {
    const lists = { ignore: [], categorical: [], numeric: [] };
    for (const [column, list] of overrides) lists[list].push(column);
    return { ...chosenOptions(form), ...lists };
  }

  async function refresh() {
    const turn = ++previews;
    preview.ariaBusy = "true";
    try {
      const found = await call("preview", { file, query: query() });
      if (turn === previews) showPreview(found);
    } catch (error) {
      if (turn === previews) showRefusal(error);
    }
    if (turn === previews) preview.ariaBusy = null;
  }

  function showPreview(found) {
    const chosen = found.target ?? target.value;
    const choices = found.columns.map((column) => [column.name, column.name]);
    fill(target, !chosen && option(["", "The last column"]), choices.map(option));
    target.value = chosen;
    const size = [counted(found.rows, "row"), counted(found.columns.length, "column")];
    fill(
      facts,
      [...size, found.reading.format.toUpperCase(), found.task].filter(Boolean).join(" · "),
    );
    fill(alert, found.problem);
    if (found.problem) reading.open = true;
    const left = found.columns.filter((column) => column.ignored).slice(0, 50);
    const reasons = left.map((column) => [el("b", column.name), ` is left out. ${column.ignored}`]);
    fill(
      notes,
      [...found.notes, ...reasons].map((note) => el("li", note)),
    );
    const focused = preview.contains(document.activeElement) && document.activeElement.ariaLabel;
    const scrolled = preview.querySelector(".scroller")?.scrollLeft ?? 0;
    const columns = preview.querySelectorAll("thead th").length;
    fill(preview, el("h2", "First rows"), previewTable(found, overrides, refresh, columns), notes);
    preview.hidden = false;
    preview.querySelector(".scroller").scrollLeft = scrolled;
    [...preview.querySelectorAll("select")].find((menu) => menu.ariaLabel === focused)?.focus();
  }

  function showRefusal(error) {
    fill(facts, "The file could not be read.");
    fill(alert, error.message);
    preview.hidden = true;
    reading.open = true;
  }

  function onchange({ target: control }) {
    if (LEAVES_PREVIEW.includes(control.name)) return;
    if (SHAPES_COLUMNS.includes(control.name)) {
      // The columns may come out with other names.
      overrides.clear();
      fill(target);
    }
    overrides.delete(target.value);
    refresh();
  }

  function onsubmit(event) {
    event.preventDefault();
    attempt(train, alert, async () => {
      const id = await trainAsJob(file, query(), progress);
      if (!id) train.focus();
      else if (form.isConnected) location.hash = `#/${modelPath(id)}`;
      else toast(`The tree for ${file.name} is ready. It is under Models.`);
    });
  }

  refresh();
  const title = el("div", el("h1", { tabindex: -1 }, file.name), facts);
  const heading = el("div.heading", title, fileButton("Choose another file", openAnother));
  return el("div.medium.stack", heading, form, preview);
}
