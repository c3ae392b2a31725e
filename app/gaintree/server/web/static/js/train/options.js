// The fields for the options of training and of reading a file. Each is named as in the API.

import { el, fill } from "../dom.js";
import { takesOption } from "../learners.js";
import { LABELS } from "../messages.js";
import { field, option, select } from "../widgets.js";

const ALGORITHMS = [
  ["auto", "Auto: a small, accurate tree"],
  ["id3", "ID3: information gain"],
  ["c45", "C4.5: gain ratio"],
  ["cart", "CART: Gini or squared error"],
  ["boosting", "Boosting: many trees, most accurate"],
  ["forest", "Random forest: many trees"],
];
const YES_NO = { true: "Yes", false: "No" };

/** The options less those that their algorithm would refuse. */
export function applicable(options) {
  const algorithm = options.algorithm ?? "auto";
  return Object.fromEntries(
    Object.entries(options).filter(([name]) => takesOption(algorithm, name)),
  );
}

function choice(name, choices, unset = "Automatic", hint = null) {
  return field(LABELS[name], select({ name }, [["", unset], ...Object.entries(choices)]), hint);
}

function text(name, placeholder, hint) {
  return field(LABELS[name], el("input", { name, placeholder, autocomplete: "off" }), hint);
}

function numeric(name, placeholder, bounds = { min: 1, step: 1 }) {
  return field(LABELS[name], el("input", { name, placeholder, type: "number", ...bounds }));
}

function group(title, ...fields) {
  return el("details", el("summary", title), el("div.fields", fields));
}

export function mainFields() {
  return [
    field(LABELS.target, el("select", { name: "target" })),
    field(LABELS.algorithm, select({ name: "algorithm" }, ALGORITHMS)),
    field(LABELS.name, el("input", { name: "name", maxlength: 200 })),
  ];
}

export function treeOptions() {
  return group(
    "Tree options",
    numeric("max_leaves", "Automatic"),
    numeric("max_depth", "No limit"),
    numeric("min_leaf", "Automatic"),
    numeric("trees", "Automatic", { min: 1, max: 10_000, step: 1 }),
    numeric("learning_rate", "Automatic", { min: 0.0001, max: 1, step: "any" }),
    choice("prune", YES_NO),
    choice("cut_penalty", YES_NO),
    choice("task", { classification: "Classification", regression: "Regression" }),
    choice("evaluate", { false: "No" }, "Yes"),
  );
}

export function rowOptions() {
  return group(
    "Classes, weights, groups and time",
    text("positive", "The rarer", "Of two classes"),
    text("threshold", "0.5", "A probability from 0 to 1"),
    text("class_weight", "None", "balanced, or yes:3; no:1"),
    choice("weight", {}, "None", "A column of counts or weights"),
    choice("group", {}, "Automatic", "A customer or a patient"),
    choice("time", {}, "Automatic", "A date, to score on later rows"),
  );
}

export function fileOptions(...further) {
  const separators = { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space" };
  const orders = { dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" };
  return group(
    "File options",
    Object.assign(choice("sheet", {}), { hidden: true }),
    choice("separator", separators),
    choice("header", YES_NO),
    numeric("skip", "Automatic", { min: 0, step: 1 }),
    text("encoding", "Automatic"),
    choice("decimal", { ".": "Point: 1.5", ",": "Comma: 1,5" }),
    choice("date_order", orders),
    text("missing", "-999; none"),
    further,
  );
}

/** Only for training: a model then keeps to it. */
export function caseField() {
  return choice("case_sensitive", YES_NO);
}

/** Offer a workbook's sheets. Any other file has none, and no such field. */
export function offerSheets(form, sheets) {
  const menu = form.elements.sheet;
  const chosen = menu.value;
  fill(menu, [["", "Automatic"], ...sheets.map((name) => [name, name])].map(option));
  menu.value = sheets.includes(chosen) ? chosen : "";
  menu.closest(".field").hidden = sheets.length === 0;
}

/** Put options, as the API gives them, into the form's fields. */
export function setOptions(form, options) {
  for (const control of form.querySelectorAll("[name]")) {
    const given = options[control.name];
    if (given == null) continue;
    const value = asText(given);
    if (control.options && ![...control.options].some((each) => each.value === value)) {
      control.append(option([value, value]));
    }
    control.value = value;
    control.closest("details")?.setAttribute("open", "");
  }
}

export function asText(value) {
  if (Array.isArray(value)) return value.join("; ");
  if (typeof value !== "object") return String(value);
  return asText(Object.entries(value).map((pair) => pair.join(":")));
}

/** The form's options as a query. */
export function chosenOptions(form) {
  const options = Object.fromEntries(new FormData(form));
  const parts = (list = "") => list.split(";").map((part) => part.trim());
  return { ...options, missing: parts(options.missing), class_weight: parts(options.class_weight) };
}
