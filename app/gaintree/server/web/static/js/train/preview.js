// A table's first rows, under menus for each column's type and effect.

import { el, fill } from "../dom.js";
import { TYPES, counted, sentence } from "../format.js";
import { LABELS } from "../messages.js";
import { button, scroller, select, table } from "../widgets.js";

const COLUMNS_AT_ONCE = 60;
const choicesOf = (...names) => names.map((name) => [name, LABELS[name]]);
const OVERRIDES = choicesOf("categorical", "numeric", "ignore");
const DIRECTIONS = [["", "Any effect"], ...choicesOf("increasing", "decreasing")];
const ORDERED = ["numeric", "date", "time"];
const DIRECTIONS_HINT =
  "“Only raises” guarantees that as a column rises, the answer, or the probability of the class " +
  "that is looked for, never falls.";

/** The menus edit `choices` and call `onChange`. At least `wanted` columns are shown. */
export function previewTable(found, choices, onChange, { wanted, hasDirections }) {
  const frame = scroller("First rows");
  const more = button("", () => draw(shown + COLUMNS_AT_ONCE), ".link");
  let shown = 0;

  function draw(most) {
    const columns = found.columns.slice(0, most);
    const rows = found.first_rows.map((cells) =>
      el(
        "tr",
        columns.map((column, index) => cell(cells[index], column)),
      ),
    );
    fill(frame, table(columns.map(heading), rows, ".preview"));
    shown = columns.length;
    more.textContent = `Show more (${counted(found.columns.length - shown, "column")} left)`;
    more.hidden = shown === found.columns.length;
  }

  function heading({ name, type, ignored }) {
    const title = el("span.name", { title: name }, name);
    if (name === found.target) return [title, el("span.badge", `Target · ${TYPES[type]}`)];
    const inferred = ignored ? "Left out" : sentence(TYPES[type] ?? "automatic");
    const unset = ["", choices.types.has(name) ? "Automatic" : inferred];
    const mayBeMonotone = (ORDERED.includes(type) && !ignored) || choices.directions.has(name);
    return [
      title,
      menu(`Type of ${name}`, [unset, ...OVERRIDES], choices.types, name),
      hasDirections &&
        mayBeMonotone &&
        menu(`Effect of ${name}`, DIRECTIONS, choices.directions, name),
    ];
  }

  function menu(label, offered, chosen, name) {
    const control = select({ "aria-label": label }, offered);
    control.value = chosen.get(name) ?? "";
    control.addEventListener("change", () => {
      if (control.value) chosen.set(name, control.value);
      else chosen.delete(name);
      onChange();
    });
    return control;
  }

  function cell(value, column) {
    const text = String(value ?? "");
    const style = column.name === found.target ? ".target" : column.ignored ? ".ignored" : "";
    return el(`td${style}`, { title: text.length > 24 && text }, text);
  }

  draw(Math.max(wanted, COLUMNS_AT_ONCE));
  const isHinted = hasDirections && found.columns.some(({ type }) => ORDERED.includes(type));
  return el("div", frame, more, isHinted && el("p.hint", DIRECTIONS_HINT));
}
