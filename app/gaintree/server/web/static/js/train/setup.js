// A chosen file: its preview, the options, and the button that trains.

import { call } from "../api.js";
import { el, fill } from "../dom.js";
import { counted, fileStem, listed } from "../format.js";
import { takesOption } from "../learners.js";
import { LABELS, plainly } from "../messages.js";
import { alertBox, attempt, fileButton, markFields, option, showFailure } from "../widgets.js";
import { Choices, ROLES } from "./choices.js";
import { train } from "./jobs.js";
import * as fields from "./options.js";
import { previewTable } from "./preview.js";

const LEAVE_PREVIEW = [
  ...["name", "max_depth", "max_leaves", "min_leaf", "prune", "evaluate", "trees"],
  ...["learning_rate", "cut_penalty", "class_weight", "positive", "threshold"],
];
const OF_THE_TARGET = ["task", "positive", "threshold", "class_weight"];
const UNSET = { target: "The last column", weight: "None", group: "Automatic", time: "Automatic" };
const MOST_REASONS = 50;

export class Setup {
  #asked = null; // the query of the newest preview
  #previewed = Promise.resolve();

  constructor(file, options, openAnother) {
    Object.assign(this, { file, choices: new Choices(options), alert: alertBox() });
    this.facts = el("p.hint", { role: "status" }, "Reading the file…");
    this.warning = el("p.warning", { role: "status" });
    this.preview = el("section.card.stack", { hidden: true });
    this.submit = el("button.primary", "Train");
    this.reading = fields.fileOptions(fields.caseField());
    this.form = el(
      "form.card.stack",
      {
        "aria-label": "Training options",
        novalidate: true, // the browser says nothing of a field that is folded away
        onchange: ({ target }) => this.#onChange(target),
        onkeydown: (event) => this.#onKey(event),
        onsubmit: (event) => this.#onSubmit(event),
      },
      el("div.fields.main", fields.mainFields(), this.submit),
      this.warning,
      this.alert,
      el("div", fields.treeOptions(), fields.rowOptions(), this.reading),
    );
    fields.setOptions(this.form, { name: fileStem(file), ...options });
    const title = el("div", el("h1", file.name), this.facts);
    const heading = el("div.heading", title, fileButton("Choose another file", openAnother));
    this.element = el("div.medium.stack", heading, this.form, this.preview);
  }

  #query() {
    return fields.applicable({ ...fields.chosenOptions(this.form), ...this.choices.query() });
  }

  /** Preview the table as the options now read it, unless that is done. */
  refresh() {
    for (const control of this.form.querySelectorAll(":not([name=sheet])[name]")) {
      const { value } = this.form.elements.algorithm;
      control.closest(".field").hidden = !takesOption(value, control.name);
    }
    const query = this.#query();
    for (const name of LEAVE_PREVIEW) delete query[name];
    if (JSON.stringify(query) === JSON.stringify(this.#asked)) return;
    this.#asked = query;
    this.#previewed = this.#load(query);
  }

  async #load(query) {
    this.preview.ariaBusy = "true";
    const found = await call("preview", { file: this.file, query }).catch((error) => error);
    if (query !== this.#asked) return;
    this.preview.ariaBusy = null;
    if (found instanceof Error) return this.#showRefusal(found);
    this.choices.columns = found.columns.map((column) => column.name);
    this.#show(found);
    this.refresh(); // chosen columns may have gone, or come back
  }

  #show(found) {
    const { choices, form } = this;
    const chosen = choices.query();
    for (const role of ROLES) {
      const value = chosen[role] || (role === "target" && found.target) || "";
      const unset = role === "target" && value ? [] : [["", UNSET[role]]];
      const menu = form.elements[role];
      fill(menu, [...unset, ...choices.columns.map((name) => [name, name])].map(option));
      menu.value = value;
    }
    fields.offerSheets(form, found.sheets);
    const size = [counted(found.rows, "row"), counted(found.columns.length, "column")];
    const { format, sheet } = found.reading;
    fill(
      this.facts,
      [...size, format.toUpperCase(), sheet, found.task].filter(Boolean).join(" · "),
    );
    const absent = choices.absent();
    const lost = `As it is now read, the table has no ${listed(absent)}. Check the choices below.`;
    fill(this.warning, absent.length > 0 && lost);
    showFailure(this.alert, found.problem && new Error(found.problem));
    this.#showTable(found);
  }

  #showTable(found) {
    const { preview, choices } = this;
    const left = found.columns.filter((column) => column.ignored).slice(0, MOST_REASONS);
    const reasons = left.map(({ name, ignored }) => [
      el("b", name),
      ` is left out. ${plainly(ignored)}`,
    ]);
    const notes = [...found.notes.map(plainly), ...reasons].map((note) => el("li", note));
    const focused = preview.contains(document.activeElement) && document.activeElement.ariaLabel;
    const scrolled = preview.querySelector(".scroller")?.scrollLeft ?? 0;
    const grid = previewTable(found, choices, () => this.refresh(), {
      wanted: preview.querySelectorAll("thead th").length,
      hasDirections: takesOption(this.form.elements.algorithm.value, "increasing"),
    });
    fill(preview, el("h2", "First rows"), grid, el("ul.notes", notes));
    preview.hidden = false;
    preview.querySelector(".scroller").scrollLeft = scrolled;
    [...preview.querySelectorAll("select")].find((menu) => menu.ariaLabel === focused)?.focus();
  }

  #showRefusal(error) {
    this.#asked = null;
    this.preview.hidden = true;
    fill(this.facts, "No preview yet");
    if (error.sheets) fields.offerSheets(this.form, error.sheets);
    if (error.status === 422) this.reading.open = true;
    showFailure(this.alert, error, () => this.refresh());
  }

  #onChange(control) {
    if (ROLES.includes(control.name)) this.choices.roles[control.name] = control.value;
    if (control.name === "target") {
      for (const name of OF_THE_TARGET) this.form.elements[name].value = "";
    }
    this.refresh();
  }

  /** Enter in a file option shows what it does. It trains on nothing that has not been seen. */
  #onKey(event) {
    const isField = event.target.matches("input, select") && this.reading.contains(event.target);
    if (event.key !== "Enter" || !isField) return;
    event.preventDefault();
    this.refresh();
  }

  #onSubmit(event) {
    event.preventDefault();
    attempt(this.submit, this.alert, async () => {
      // First, since a preview that ends later would clear the mark.
      this.refresh();
      for (let waited; waited !== this.#previewed;) await (waited = this.#previewed);
      const invalid = this.form.querySelector(".field:not([hidden]) :invalid");
      if (invalid) {
        fill(this.alert, `${LABELS[invalid.name]}: ${invalid.validationMessage}`);
        markFields(this.form, [invalid.name]);
        return invalid.focus();
      }
      if (!this.#asked) return; // the preview has said why not
      await train(this.file, this.#query(), this.form);
      if (this.form.isConnected) this.submit.focus();
    });
  }
}
