// Small parts that several views share. `classes` are written as in a selector: ".link".

import { el, newId } from "./dom.js";
import { clamp } from "./util.js";

const MORE_ROWS = 200;
const TAB_STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export function card(title, ...content) {
  const id = newId();
  return el("section.card.stack", { "aria-labelledby": id }, el("h2", { id }, title), content);
}

export function field(label, control, hint) {
  control.id = newId();
  const note = hint ? el("small", { id: newId() }, hint) : null;
  if (note) control.setAttribute("aria-describedby", note.id);
  return el("div.field", el("label", { for: control.id }, label), control, note);
}

/** `choices` are [value, label] pairs. */
export function select(attributes, choices) {
  return el("select", attributes, choices.map(option));
}

export function option([value, label]) {
  return el("option", { value }, label);
}

export function button(label, onclick, classes = "") {
  return el(`button${classes}`, { type: "button", onclick }, label);
}

/** A button that opens the file chooser. */
export function fileButton(label, onFile, classes = "") {
  const input = el("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    if (file) onFile(file);
  });
  return el(
    "span",
    button(label, () => input.click(), classes),
    input,
  );
}

/** Take a file that is dragged onto an element. */
export function acceptDrops(element, onFile) {
  element.addEventListener("dragover", (event) => {
    element.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
  });
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dropping");
    const [file] = event.dataTransfer.files;
    if (file) onFile(file);
  });
  return element;
}

export function meter(share, color) {
  const width = `${clamp(share, 0, 1) * 100}%`;
  return el("span.meter", el("span", { style: { width, background: color ?? "" } }));
}

/** A named figure over its bar. */
export function labelledMeter(label, figure, share, color) {
  return el("div.compared", el("span", label), el("b", figure), meter(share, color));
}

/** `pairs` are [name, value]. */
export function definitionList(pairs, classes) {
  return el(
    `dl${classes}`,
    pairs.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );
}

export function badges(names) {
  return names.map((name) => [" ", el("span.badge", name)]);
}

export function notesList(notes) {
  const items = notes.map((note) => el("li", note));
  return el("ul.notes", items);
}

export function answerBox(label, value) {
  return el("p.answer", el("small", label), el("strong", value));
}

export function table(headings, rows, classes = "") {
  const head = el(
    "tr",
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  return el(`table${classes}`, el("thead", head), el("tbody", rows));
}

export function tableRow(heading, ...cells) {
  return el(
    "tr",
    el("th", { scope: "row" }, heading),
    cells.map((cell) => el("td", cell)),
  );
}

/** A table of the first few items, with a button for more of them. */
export function shortTable(headings, items, toRow, firstCount) {
  const grid = table(headings, items.slice(0, firstCount).map(toRow), ".figures");
  if (items.length <= firstCount) return el("div", grid);
  const body = grid.tBodies[0];
  const more = button("", showMore, ".link");

  function showMore() {
    const shownCount = body.rows.length;
    body.append(...items.slice(shownCount, shownCount + MORE_ROWS).map(toRow));
    updateButton();
  }

  function updateButton() {
    const hiddenCount = items.length - body.rows.length;
    more.textContent = `Show more (${hiddenCount} left)`;
    more.hidden = hiddenCount === 0;
  }

  updateButton();
  return el("div", grid, more);
}

/** Content that may be wider than the page. The keyboard can scroll it. */
export function scroller(label, content) {
  return el("div.scroller", { tabindex: 0, role: "group", "aria-label": label }, content);
}

/** `panes` are [label, element] pairs. */
export function tabs(label, panes) {
  const buttons = panes.map(([text], index) =>
    el("button", { type: "button", role: "tab", id: newId(), onclick: () => show(index) }, text),
  );
  const panels = panes.map(([, content], index) => {
    const attributes = { role: "tabpanel", tabindex: 0, "aria-labelledby": buttons[index].id };
    return el("div", { id: newId(), ...attributes }, content);
  });
  function show(chosen) {
    for (const [index, tab] of buttons.entries()) {
      tab.setAttribute("aria-controls", panels[index].id);
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      panels[index].hidden = index !== chosen;
    }
  }
  function onkeydown(event) {
    const step = TAB_STEPS[event.key];
    if (!step) return;
    const next = (buttons.indexOf(event.target) + step + buttons.length) % buttons.length;
    show(next);
    buttons[next].focus();
  }
  show(0);
  const list = el("div", { role: "tablist", "aria-label": label, onkeydown }, buttons);
  return { element: el("div.tabs", list, panels), panels, show };
}
