// The fields for the options of training and of reading a file. Each is named as in the API.

import { el } from "../dom.js";
import { field, select } from "../widgets.js";

const ALGORITHMS = [
  ["auto", "Auto: small and accurate"],
  ["id3", "ID3: information gain"],
  ["c45", "C4.5: gain ratio"],
  ["cart", "CART: Gini or squared error"],
];
const YES_NO = { true: "Yes", false: "No" };

function choice(label, name, choices, unset = "Automatic") {
  return field(label, select({ name }, [["", unset], ...Object.entries(choices)]));
}

function text(label, name, placeholder) {
  return field(label, el("input", { name, placeholder, autocomplete: "off" }));
}

function whole(label, name, placeholder, min = 1) {
  return field(label, el("input", { name, placeholder, type: "number", min, step: 1 }));
}

function group(title, ...fields) {
  return el("details", el("summary", title), el("div.fields", fields));
}

export function algorithmField() {
  return field("Algorithm", select({ name: "algorithm" }, ALGORITHMS));
}

export function treeOptions() {
  return group(
    "Tree options",
    choice("Task", "task", { classification: "Classification", regression: "Regression" }),
    whole("Greatest depth", "max_depth", "No limit"),
    whole("Most leaves", "max_leaves", "No limit"),
    whole("Fewest rows per leaf", "min_leaf", "Automatic"),
    choice("Prune", "prune", YES_NO),
    choice("Class weights", "class_weight", { balanced: "Balanced" }, "None"),
    choice("Score on unseen rows", "evaluate", { false: "No" }, "Yes"),
  );
}

export function fileOptions(...further) {
  const separators = { ",": "Comma", ";": "Semicolon", tab: "Tab", "|": "Bar", space: "Space" };
  const orders = { dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" };
  return group(
    "File options",
    choice("Separator", "separator", separators),
    choice("First line holds names", "header", YES_NO),
    whole("Rows to skip", "skip", "Automatic", 0),
    text("Sheet", "sheet", "Name or number"),
    text("Encoding", "encoding", "Automatic"),
    choice("Decimal mark", "decimal", { ".": "Point: 1.5", ",": "Comma: 1,5" }),
    choice("Date order", "date_order", orders),
    text("Also unknown", "missing", "-999; none"),
    further,
  );
}

/** Only for training: a model then keeps to it. */
export function caseField() {
  return choice("Case-sensitive", "case_sensitive", YES_NO);
}

/** The form's options as a query. */
export function chosenOptions(form) {
  const options = Object.fromEntries(new FormData(form));
  return { ...options, missing: options.missing.split(";").map((part) => part.trim()) };
}
