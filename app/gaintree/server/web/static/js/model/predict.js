// A form made from the columns that the tree tests, and the answer with its reason.

import { call, modelPath } from "../api.js";
import { el, fill, newId } from "../dom.js";
import { TYPES, answer, conditionText, counted, percent } from "../format.js";
import { ranked } from "../tree/palette.js";
import { alertBox, attempt, field, meter, row, shortTable } from "../widgets.js";

const FIRST_ROWS = 5;

/** `tree`, if there is one, lights the path. `onRow` hears of each row that is sent. */
export function predictForm(model, store, palette, tree, onRow) {
  const tested = model.features.filter((feature) => feature.required);
  const inputs = tested.map((feature) => inputFor(feature, store));
  const submit = el("button.primary", "Predict");
  const [alert, result] = [alertBox(), el("div.result", { role: "status" })];

  function onsubmit(event) {
    event.preventDefault();
    attempt(submit, alert, async () => {
      const sent = Object.fromEntries(inputs.map(({ name, value }) => [name, value()]));
      const asked = { query: { explain: true }, json: { rows: [sent] } };
      const reply = await call(modelPath(model.id, "/predict"), asked).catch((error) => {
        onreset(); // the last answer is not this row's
        throw error;
      });
      const [prediction] = reply.predictions;
      fill(result, outcome(prediction, model, palette));
      result.scrollIntoView({ block: "nearest" });
      onRow(sent);
      await tree?.light(prediction);
    });
  }

  function onreset() {
    fill(result);
    fill(alert);
    tree?.unlight();
  }

  const unused = model.features.length - tested.length;
  const rest = unused ? ` The tree never tests ${counted(unused, "other column")}.` : "";
  return el(
    "form.stack.predict",
    { onsubmit, onreset },
    el("p.hint", `Leave a value blank if it is unknown.${rest}`),
    el(
      "div.fields",
      inputs.map(({ element }) => element),
    ),
    el("div.actions", submit, el("button", { type: "reset" }, "Clear")),
    alert,
    result,
  );
}

function inputFor({ name, type, categories }, store) {
  const placeholder = { date: "YYYY-MM-DD", time: "HH:MM:SS" }[type] ?? TYPES[type];
  const input = el("input", { placeholder, autocomplete: "off" });
  const element = field(name, input);
  if (type === "numeric") Object.assign(input, { type: "number", step: "any" });
  else if (type !== "date" && type !== "time") element.append(suggestions(input, name, categories, store));
  const value = () => {
    if (input.value.trim() === "") return null;
    return type === "numeric" ? input.valueAsNumber : input.value;
  };
  return { name, element, value };
}

/** Filled on focus, since more of the tree, and so more values, may have been loaded by then. */
function suggestions(input, name, categories, store) {
  const list = el("datalist", { id: newId() });
  input.setAttribute("list", list.id);
  input.addEventListener("focus", () => {
    const values = categories ?? store.valuesOf(name).sort();
    fill(
      list,
      values.map((value) => el("option", { value })),
    );
  });
  return list;
}

function outcome({ value, probabilities, reason, notes = [], branches }, model, palette) {
  const toRow = ([label, share]) =>
    row(palette.labelled(label), meter(share, palette.color(label)), percent(share));
  return [
    el("p.answer", el("small", model.target), el("strong", answer(value))),
    el("p.reason", reason),
    el(
      "ul.notes",
      notes.map((note) => el("li", note)),
    ),
    probabilities &&
      shortTable(["Class", "", "Probability"], ranked(probabilities), toRow, FIRST_ROWS),
    branches && shortTable(["Blended branch", "Answer", "Weight"], branches, branchRow, FIRST_ROWS),
  ];
}

function branchRow({ path, value, weight }) {
  const steps = path.slice(-3).map((step) => conditionText(step.condition, 3));
  if (path.length > steps.length) steps.unshift("…");
  return row(steps.join(" → "), answer(value), percent(weight));
}
