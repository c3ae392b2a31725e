// A table's first rows, under a menu for each column's type.

import { el, fill } from "../dom.js";
import { TYPES, counted, sentence } from "../format.js";
import { button, scroller, select, table } from "../widgets.js";

const COLUMNS_AT_ONCE = 60;
const OVERRIDES = [
  ["categorical", "Read as category"],
  ["numeric", "Read as number"],
  ["ignore", "Leave out"],
];

/** The menus edit `overrides` and call `onChange`. At least `wanted` columns are shown. */
export function previewTable(found, overrides, onChange, wanted) {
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
    const unset = ["", overrides.has(name) ? "Automatic" : inferred];
    const menu = select({ "aria-label": `Type of ${name}` }, [unset, ...OVERRIDES]);
    menu.value = overrides.get(name) ?? "";
    menu.addEventListener("change", () => {
      if (menu.value) overrides.set(name, menu.value);
      else overrides.delete(name);
      onChange();
    });
    return [title, menu];
  }

  function cell(value, column) {
    const text = String(value ?? "");
    const style = column.name === found.target ? ".target" : column.ignored ? ".ignored" : "";
    return el(`td${style}`, { title: text.length > 24 && text }, text);
  }

  draw(Math.max(wanted, COLUMNS_AT_ONCE));
  return el("div", frame, more);
}
