// A table's first rows, under menus for each column's type and effect.

import { el, fill } from "../dom.js";
import { TYPE_NAMES, capitalized, counted } from "../format.js";
import { LABELS } from "../messages.js";
import { button, scroller, select, table } from "../widgets.js";
import { DIRECTION_OPTIONS, TYPE_OPTIONS } from "./choices.js";

const COLUMNS_AT_ONCE = 60;
const LONGEST_WHOLE_CELL = 24; // characters; a longer text may be cut off, and gets a tooltip
const ORDERED_TYPES = ["numeric", "date", "time", "ordinal", "boolean"];
const DIRECTIONS_HINT =
  "“Only raises” guarantees that as a column rises, the answer, or the probability of the class " +
  "that is looked for, never falls.";

/** `preview` is the server's reply. The menus edit `choices` and call `onChange`. */
export function previewTable(preview, choices, { onChange, minColumns, offersDirections }) {
  const frame = scroller("First rows");
  const more = button("", () => draw(shownCount + COLUMNS_AT_ONCE), ".link");
  let shownCount = 0;

  function draw(maxColumns) {
    const columns = preview.columns.slice(0, maxColumns);
    const rows = preview.first_rows.map((values) => {
      const cells = columns.map((column, index) => cell(values[index], column));
      return el("tr", cells);
    });
    fill(frame, table(columns.map(heading), rows, ".preview"));
    shownCount = columns.length;
    const hiddenCount = preview.columns.length - shownCount;
    more.textContent = `Show more (${counted(hiddenCount, "column")} left)`;
    more.hidden = hiddenCount === 0;
  }

  function heading(column) {
    const { name, type } = column;
    const title = el("span.name", { title: name }, name);
    if (name === preview.target) return [title, el("span.badge", `Target · ${TYPE_NAMES[type]}`)];
    return [title, typeMenu(column), offersDirections && directionMenu(column)];
  }

  function typeMenu({ name, type, ignored }) {
    const inferred = ignored ? "Left out" : capitalized(TYPE_NAMES[type] ?? "automatic");
    // Once the user has chosen a type, the reply no longer tells which would be inferred.
    const unset = choices.types.has(name) ? "Automatic" : inferred;
    return menu(`Type of ${name}`, menuEntries(unset, TYPE_OPTIONS), choices.types, name);
  }

  function directionMenu({ name, type, ignored }) {
    const mayBeMonotone = ORDERED_TYPES.includes(type) && !ignored;
    if (!mayBeMonotone && !choices.directions.has(name)) return null;
    const entries = menuEntries("Any effect", DIRECTION_OPTIONS);
    return menu(`Effect of ${name}`, entries, choices.directions, name);
  }

  function menu(label, entries, chosenByColumn, column) {
    const control = select({ "aria-label": label }, entries);
    control.value = chosenByColumn.get(column) ?? "";
    control.addEventListener("change", () => {
      if (control.value) chosenByColumn.set(column, control.value);
      else chosenByColumn.delete(column);
      onChange();
    });
    return control;
  }

  function cell(value, column) {
    const text = String(value ?? "");
    const element = el("td", { title: text.length > LONGEST_WHOLE_CELL ? text : null }, text);
    if (column.name === preview.target) element.classList.add("target");
    else if (column.ignored) element.classList.add("ignored");
    return element;
  }

  draw(Math.max(minColumns, COLUMNS_AT_ONCE));
  const hasOrderedColumn = preview.columns.some(({ type }) => ORDERED_TYPES.includes(type));
  const hint = offersDirections && hasOrderedColumn && el("p.hint", DIRECTIONS_HINT);
  return el("div", frame, more, hint);
}

function menuEntries(unsetLabel, options) {
  return [["", unsetLabel], ...options.map((name) => [name, LABELS[name]])];
}
