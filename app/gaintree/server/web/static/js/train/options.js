// The fields for the options of training and of reading a file. Each is named as in the API.

import { el, fill } from "../dom.js";
import { prunesByDefault, takesOption } from "../learners.js";
import { LABELS } from "../messages.js";
import { field, option, select } from "../widgets.js";

const ALGORITHM_CHOICES = [
  ["auto", "Auto: a small, accurate tree"],
  ["id3", "ID3: information gain"],
  ["c45", "C4.5: gain ratio"],
  ["cart", "CART: Gini or squared error"],
  ["boosting", "Boosting: many trees, most accurate"],
  ["forest", "Random forest: many trees"],
];
const LIST_ITEM = /\s*\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}|[^;]+/g; // JSON may hold a semicolon
const YES_NO = { true: "Yes", false: "No" };

/** A model's options, without those that only repeat a default. */
export function optionsOf({ options, algorithm }) {
  const chosen = { ...options, algorithm };
  if (chosen.evaluate) delete chosen.evaluate;
  if (chosen.prune === prunesByDefault(algorithm)) delete chosen.prune;
  return chosen;
}

/** The options less those that their algorithm would refuse. */
export function applicable(options) {
  const algorithm = options.algorithm ?? "auto";
  return Object.fromEntries(
    Object.entries(options).filter(([name]) => takesOption(algorithm, name)),
  );
}

function menuField(name, choices, unset = "Automatic", hint = null) {
  return field(LABELS[name], select({ name }, [["", unset], ...Object.entries(choices)]), hint);
}

function textField(name, placeholder, hint) {
  return field(LABELS[name], el("input", { name, placeholder, autocomplete: "off" }), hint);
}

function numberField(name, placeholder, bounds = { min: 1, step: 1 }) {
  return field(LABELS[name], el("input", { name, placeholder, type: "number", ...bounds }));
}

function foldedGroup(title, ...fields) {
  return el("details", el("summary", title), el("div.fields", fields));
}

export function mainFields() {
  return [
    field(LABELS.target, el("select", { name: "target" })),
    field(LABELS.algorithm, select({ name: "algorithm" }, ALGORITHM_CHOICES)),
    field(LABELS.name, el("input", { name: "name", maxlength: 200 })),
  ];
}

export function treeOptions() {
  return foldedGroup(
    "Tree options",
    numberField("max_leaves", "Automatic"),
    numberField("max_depth", "No limit"),
    numberField("min_leaf", "Automatic"),
    numberField("trees", "Automatic", { min: 1, max: 10_000, step: 1 }),
    numberField("learning_rate", "Automatic", { min: 0.0001, max: 1, step: "any" }),
    menuField("prune", YES_NO),
    menuField("cut_penalty", YES_NO),
    menuField("task", { classification: "Classification", regression: "Regression" }),
    menuField("evaluate", { false: "No" }, "Yes"),
  );
}

export function rowOptions() {
  return foldedGroup(
    "Classes, weights, groups and time",
    textField("positive", "Automatic", "Of two classes"),
    textField("threshold", "0.5", "A probability from 0 to 1"),
    textField("class_weight", "None", "balanced, or yes:3; no:1"),
    menuField("weight", {}, "None", "A column of counts or weights"),
    menuField("group", {}, "Automatic", "A customer or a patient"),
    menuField("time", {}, "Automatic", "A date, to score on later rows"),
  );
}

export function fileOptions(extraField = null) {
  const separators = { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space" };
  const orders = { dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" };
  const sheet = menuField("sheet", {});
  sheet.hidden = true; // until `offerSheets` has some
  return foldedGroup(
    "File options",
    sheet,
    menuField("separator", separators),
    menuField("header", YES_NO),
    numberField("skip", "Automatic", { min: 0, step: 1 }),
    textField("encoding", "Automatic"),
    menuField("decimal", { ".": "Point: 1.5", ",": "Comma: 1,5" }),
    menuField("date_order", orders),
    textField("missing", "-999; none"),
    extraField,
  );
}

/** A file option for training only, since a model then reads every file the same way. */
export function caseField() {
  return menuField("case_sensitive", YES_NO);
}

/** Offer a workbook's sheets. Any other file has none, and no such field. */
export function offerSheets(form, sheets) {
  const menu = form.elements.sheet;
  const chosen = menu.value;
  const entries = [["", "Automatic"], ...sheets.map((name) => [name, name])];
  fill(menu, entries.map(option));
  menu.value = sheets.includes(chosen) ? chosen : "";
  menu.closest(".field").hidden = sheets.length === 0;
}

/** Put options, as the API gives them, into the form's fields. */
export function setOptions(form, options) {
  for (const control of form.querySelectorAll("[name]")) {
    const given = options[control.name];
    if (given == null) continue;
    const value = asText(given);
    if (control.matches("select")) addIfMissing(control, value);
    control.value = value;
    control.closest("details")?.setAttribute("open", "");
  }
}

function addIfMissing(menu, value) {
  const isOffered = [...menu.options].some((each) => each.value === value);
  if (!isOffered) menu.append(option([value, value]));
}

/** An option as it is typed: "a; b" for a list, "yes:3; no:1" for weights, JSON by column. */
export function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join("; ");
  if (typeof value !== "object") return String(value);
  if (Object.values(value).some(Array.isArray)) return JSON.stringify(value);
  return asText(Object.entries(value).map((pair) => pair.join(":")));
}

/** The form's options as a query. */
export function chosenOptions(form) {
  const options = Object.fromEntries(new FormData(form));
  options.missing = splitList(options.missing);
  options.class_weight = splitList(options.class_weight);
  return options;
}

function splitList(text = "") {
  return (text.match(LIST_ITEM) ?? []).map((item) => item.trim());
}
