// A form made from the columns that the model tests.

import { call, modelPath } from "../api.js";
import { el, fill, newId } from "../dom.js";
import { TYPES, counted } from "../format.js";
import { alertBox, attempt, field } from "../widgets.js";
import { outcome } from "./outcome.js";

/** The workbench's tree, if it has one, lights the path. `onRow` hears of each row that is sent. */
export function predictForm(bench, onRow) {
  const { model, cutoff } = bench;
  const tested = model.features.filter((feature) => feature.required);
  const inputs = tested.map((feature) => inputFor(feature, bench));
  const submit = el("button.primary", "Predict");
  const [alert, result] = [alertBox(), el("div.result", { role: "status" })];
  let turn = 0;

  async function predict() {
    const mine = clear();
    const sent = Object.fromEntries(inputs.map(({ name, value }) => [name, value()]));
    const asked = { query: { explain: true, threshold: cutoff.value }, json: { rows: [sent] } };
    const [prediction] = (await call(modelPath(model.id, "/predict"), asked)).predictions;
    if (mine !== turn) return; // a field has changed since
    fill(result, outcome(prediction, bench));
    onRow(sent);
    if (prediction.path) await bench.tree?.light(prediction);
  }

  async function onsubmit(event) {
    event.preventDefault();
    await attempt(submit, alert, predict);
    (result.firstChild ? result : alert).scrollIntoView({ block: "nearest" });
  }

  /** The answer on show is no longer this row's. */
  function clear() {
    if (result.firstChild) bench.tree?.unlight();
    fill(result);
    fill(alert);
    return ++turn;
  }

  cutoff.watch(() => result.firstChild && attempt(result, alert, predict));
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

function inputFor({ name, type, categories, example }, bench) {
  const form = { date: "YYYY-MM-DD", time: "HH:MM:SS" }[type] ?? TYPES[type];
  const placeholder = example == null ? form : `such as ${example}`;
  // Not type=number, which drops a decimal comma without a word.
  const input = el("input", { placeholder, autocomplete: "off" });
  const element = field(name, input);
  if (type === "categorical" || type === "boolean") {
    element.append(suggestions(input, () => categories ?? bench.store.valuesOf(name).sort()));
  }
  const value = () => {
    if (input.value.trim() === "") return null;
    return type === "numeric" ? typedNumber(name, input.value.trim()) : input.value;
  };
  return { name, element, value };
}

/** Either decimal mark will do. Anything more, such as a unit, is for the server to read. */
function typedNumber(name, text) {
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const [whole, fraction] = [text.replace(",", ""), text.replace(",", ".")];
    throw new Error(`${name}: ${text} could be ${whole} or ${fraction}. Type one of those.`);
  }
  return /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/.test(text) ? Number(text.replace(",", ".")) : text;
}

/** Filled on focus, since more of the tree, and so more values, may have been loaded by then. */
function suggestions(input, values) {
  const list = el("datalist", { id: newId() });
  input.setAttribute("list", list.id);
  input.addEventListener("focus", () =>
    fill(
      list,
      values().map((value) => el("option", { value })),
    ),
  );
  return list;
}
