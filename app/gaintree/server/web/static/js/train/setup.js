// A chosen file: its preview, the options, and the button that trains.

import { alertBox, attempt, clearFailure, markFields, showFailure } from "../alerts.js";
import { requestJson } from "../api.js";
import { el, fill } from "../dom.js";
import { counted, fileStem, listed } from "../format.js";
import { takesOption } from "../learners.js";
import { LABELS, reworded } from "../messages.js";
import { settled } from "../util.js";
import { fileButton, notesList, option } from "../widgets.js";
import { ColumnChoices, NO_COLUMN, ROLES } from "./choices.js";
import { train } from "./jobs.js";
import {
  applicable,
  caseField,
  chosenOptions,
  fileOptions,
  mainFields,
  offerSheets,
  rowOptions,
  setOptions,
  treeOptions,
} from "./options.js";
import { previewTable } from "./preview.js";

// These do not change how the table is read, so changing one asks for no new preview.
const NOT_FOR_PREVIEW = [
  "name",
  "max_depth",
  "max_leaves",
  "min_leaf",
  "prune",
  "evaluate",
  "trees",
  "learning_rate",
  "cut_penalty",
  "class_weight",
  "positive",
  "threshold",
];
const CLEARED_WITH_TARGET = ["task", "positive", "threshold", "class_weight"];
const UNSET_ROLE_LABELS = {
  target: "The last column",
  weight: "None",
  group: "Automatic",
  time: "Automatic",
};
const MOST_IGNORED_LISTED = 50;

export class Setup {
  #previewQuery = null; // of the newest preview; null if it was refused
  #previewLoaded = Promise.resolve();

  constructor(file, options, onOtherFile) {
    this.file = file;
    this.choices = new ColumnChoices(options);
    this.alert = alertBox();
    this.facts = el("p.hint", { role: "status" }, "Reading the file…");
    this.warning = el("p.warning", { role: "status" });
    this.previewCard = el("section.card.stack", { hidden: true });
    this.submit = el("button.primary", "Train");
    this.fileFields = fileOptions(caseField());
    this.form = el(
      "form.card.stack",
      {
        "aria-label": "Training options",
        novalidate: true, // the browser says nothing of a field that is folded away
        onchange: ({ target }) => this.#onChange(target),
        onkeydown: (event) => this.#onKey(event),
        onsubmit: (event) => this.#onSubmit(event),
      },
      el("div.fields.main", mainFields(), this.submit),
      this.warning,
      this.alert,
      el("div", treeOptions(), rowOptions(), this.fileFields),
    );
    setOptions(this.form, { name: fileStem(file), ...options });
    const title = el("div", el("h1", file.name), this.facts);
    const heading = el("div.heading", title, fileButton("Choose another file", onOtherFile));
    this.element = el("div.medium.stack", heading, this.form, this.previewCard);
  }

  get #algorithm() {
    return this.form.elements.algorithm.value;
  }

  #query() {
    return applicable({ ...chosenOptions(this.form), ...this.choices.query() });
  }

  /** Show the fields that the algorithm takes, and a new preview if the options call for one. */
  refresh() {
    for (const control of this.form.querySelectorAll("[name]")) {
      if (control.name === "sheet") continue; // `offerSheets` shows and hides it
      control.closest(".field").hidden = !takesOption(this.#algorithm, control.name);
    }
    const query = this.#query();
    for (const name of NOT_FOR_PREVIEW) delete query[name];
    if (JSON.stringify(query) === JSON.stringify(this.#previewQuery)) return;
    this.#previewQuery = query;
    this.#previewLoaded = this.#loadPreview(query);
  }

  async #loadPreview(query) {
    this.previewCard.ariaBusy = "true";
    const { value: preview, error } = await settled(
      requestJson("preview", { file: this.file, query }),
    );
    if (query !== this.#previewQuery) return; // the options have changed since
    this.previewCard.ariaBusy = null;
    if (error) {
      this.#showRefusal(error);
      return;
    }
    this.choices.columns = preview.columns.map((column) => column.name);
    this.#offerColumns(preview.target);
    offerSheets(this.form, preview.sheets);
    fill(this.facts, factsText(preview));
    this.#warnOfAbsentColumns();
    if (preview.problem) showFailure(this.alert, new Error(preview.problem));
    else clearFailure(this.alert);
    this.#showTable(preview);
    this.refresh(); // chosen columns may have gone, or come back
  }

  /** Fill the menus that each name one column. */
  #offerColumns(defaultTarget) {
    const chosen = this.choices.query();
    if (!chosen.target) chosen.target = defaultTarget ?? "";
    for (const role of ROLES) {
      const entries = this.choices.columns.map((name) => [name, name]);
      const mayBeUnset = role !== "target" || !chosen.target;
      if (mayBeUnset) entries.unshift(["", UNSET_ROLE_LABELS[role]]);
      const saysNone = chosen[role] === NO_COLUMN && !this.choices.columns.includes(NO_COLUMN);
      if (saysNone) entries.push([NO_COLUMN, "None"]);
      const menu = this.form.elements[role];
      fill(menu, entries.map(option));
      menu.value = chosen[role];
    }
  }

  #warnOfAbsentColumns() {
    const absent = this.choices.absent();
    const text = `As it is now read, the table has no ${listed(absent)}. Check the choices below.`;
    fill(this.warning, absent.length > 0 && text);
  }

  /** The new table keeps the old one's number of columns, scroll position and focus. */
  #showTable(preview) {
    const { previewCard } = this;
    const { activeElement } = document;
    const focusedMenu = previewCard.contains(activeElement) ? activeElement.ariaLabel : null;
    const scrollLeft = previewCard.querySelector(".scroller")?.scrollLeft ?? 0;
    const grid = previewTable(preview, this.choices, {
      onChange: () => this.refresh(),
      minColumns: previewCard.querySelectorAll("thead th").length,
      offersDirections: takesOption(this.#algorithm, "increasing"),
    });
    fill(previewCard, el("h2", "First rows"), grid, previewNotes(preview));
    previewCard.hidden = false;
    previewCard.querySelector(".scroller").scrollLeft = scrollLeft;
    const menus = [...previewCard.querySelectorAll("select")];
    menus.find((menu) => menu.ariaLabel === focusedMenu)?.focus();
  }

  #showRefusal(error) {
    this.#previewQuery = null;
    this.previewCard.hidden = true;
    fill(this.facts, "No preview yet");
    if (error.sheets) offerSheets(this.form, error.sheets);
    if (error.status === 422) this.fileFields.open = true;
    showFailure(this.alert, error, () => this.refresh());
  }

  #onChange(control) {
    if (ROLES.includes(control.name)) this.choices.roles[control.name] = control.value;
    if (control.name === "target") {
      for (const name of CLEARED_WITH_TARGET) this.form.elements[name].value = "";
    }
    this.refresh();
  }

  /** Enter in a file option shows its effect in the preview, and does not start training. */
  #onKey(event) {
    const { key, target } = event;
    const isFileField = target.matches("input, select") && this.fileFields.contains(target);
    if (key !== "Enter" || !isFileField) return;
    event.preventDefault();
    this.refresh();
  }

  #onSubmit(event) {
    event.preventDefault();
    attempt(this.submit, this.alert, async () => {
      // The preview comes first, since one that ended later would clear an invalid field's mark.
      this.refresh();
      await this.#lastPreviewLoaded();
      const invalid = this.form.querySelector(".field:not([hidden]) :invalid");
      if (invalid) {
        fill(this.alert, `${LABELS[invalid.name]}: ${invalid.validationMessage}`);
        markFields(this.form, [invalid.name]);
        invalid.focus();
        return;
      }
      if (!this.#previewQuery) return; // the preview was refused, and has said why
      await train(this.file, this.#query(), this.form);
      if (this.form.isConnected) this.submit.focus();
    });
  }

  /** One preview may start another, so this waits until none has. */
  async #lastPreviewLoaded() {
    let awaited;
    do {
      awaited = this.#previewLoaded;
      await awaited;
    } while (awaited !== this.#previewLoaded);
  }
}

function factsText({ rows, columns, reading, task }) {
  const size = [counted(rows, "row"), counted(columns.length, "column")];
  return [...size, reading.format.toUpperCase(), reading.sheet, task].filter(Boolean).join(" · ");
}

function previewNotes({ notes, columns }) {
  const leftOut = columns.filter((column) => column.ignored).slice(0, MOST_IGNORED_LISTED);
  const reasons = leftOut.map(({ name, ignored }) => [
    el("b", name),
    ` is left out. ${reworded(ignored)}`,
  ]);
  return notesList([...notes.map(reworded), ...reasons]);
}
