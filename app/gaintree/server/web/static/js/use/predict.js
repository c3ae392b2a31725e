// A form made from the columns that the model tests.

import { alertBox, attempt } from "../alerts.js";
import { modelPath, requestJson } from "../api.js";
import { el, fill, newId } from "../dom.js";
import { TYPE_NAMES, counted } from "../format.js";
import { testedFeatures } from "../models/facts.js";
import { field } from "../widgets.js";
import { predictionParts } from "./result.js";

const DATE_PATTERNS = { date: "YYYY-MM-DD", time: "HH:MM:SS" };
const LABELLED_TYPES = ["categorical", "ordinal", "boolean"];
const AMBIGUOUS_COMMA = /^[-+]?[1-9]\d{0,2},\d{3}$/; // 1,000 may be a thousand, or one
const PLAIN_NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/;

/** The workbench's tree, if it has one, lights the path. `onRow` is given each predicted row. */
export function predictForm(workbench, onRow) {
  const { model, cutoff } = workbench;
  const tested = testedFeatures(model);
  const inputs = tested.map((feature) => inputFor(feature, workbench));
  const submit = el("button.primary", "Predict");
  const alert = alertBox();
  const result = el("div.result", { role: "status" });
  let version = 0; // raised whenever an answer, on show or on its way, goes out of date

  async function predict() {
    clear();
    const askedVersion = version;
    const values = Object.fromEntries(inputs.map(({ name, read }) => [name, read()]));
    const query = { explain: true, threshold: cutoff.value };
    const reply = await requestJson(modelPath(model.id, "/predict"), {
      query,
      json: { rows: [values] },
    });
    if (askedVersion !== version) return;
    const [prediction] = reply.predictions;
    fill(result, predictionParts(prediction, workbench));
    onRow(values);
    if (prediction.path) await workbench.treeView?.light(prediction);
  }

  async function onsubmit(event) {
    event.preventDefault();
    await attempt(submit, alert, predict);
    const shown = result.hasChildNodes() ? result : alert;
    shown.scrollIntoView({ block: "nearest" });
  }

  function clear() {
    version++;
    if (result.hasChildNodes()) workbench.treeView?.unlight();
    result.replaceChildren();
    alert.replaceChildren();
  }

  cutoff.watch(() => {
    if (result.hasChildNodes()) attempt(result, alert, predict);
  });
  const unused = model.features.length - tested.length;
  const rest = unused ? ` The model never tests ${counted(unused, "other column")}.` : "";
  return el(
    "form.stack.predict",
    { onsubmit, onreset: clear, oninput: clear },
    el("p.hint", `Leave a value blank if it is unknown.${rest}`),
    el(
      "div.fields",
      inputs.map(({ element }) => element),
    ),
    el("div.actions", submit, el("button", { type: "reset" }, "Clear")),
    cutoff.note(),
    alert,
    result,
  );
}

/** A column's field. `read` gives its value for the API. */
function inputFor({ name, type, categories, example }, workbench) {
  const typeHint = DATE_PATTERNS[type] ?? TYPE_NAMES[type];
  const placeholder = example == null ? typeHint : `such as ${example}`;
  // Not type=number, which drops a decimal comma without a word.
  const input = el("input", { placeholder, autocomplete: "off" });
  const element = field(name, input);
  if (LABELLED_TYPES.includes(type)) {
    element.append(suggestions(input, () => categories ?? workbench.store.valuesOf(name).sort()));
  }

  function read() {
    const text = input.value.trim();
    if (text === "") return null;
    return type === "numeric" ? typedNumber(name, text) : input.value;
  }

  return { name, element, read };
}

/** Either decimal mark will do. Anything more, such as a unit, is for the server to read. */
function typedNumber(name, text) {
  const withPoint = text.replace(",", ".");
  if (AMBIGUOUS_COMMA.test(text)) {
    const asThousands = text.replace(",", "");
    throw new Error(`${name}: ${text} could be ${asThousands} or ${withPoint}. Type one of those.`);
  }
  return PLAIN_NUMBER.test(text) ? Number(withPoint) : text;
}

/** Filled on focus, since more of the tree, and so more values, may have been loaded by then. */
function suggestions(input, currentValues) {
  const list = el("datalist", { id: newId() });
  input.setAttribute("list", list.id);
  input.addEventListener("focus", () => {
    const options = currentValues().map((value) => el("option", { value }));
    fill(list, options);
  });
  return list;
}
