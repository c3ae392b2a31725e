// Small parts that several views share.

import { el, fill, newId } from "./dom.js";

export function card(title, ...content) {
  const id = newId();
  return el("section.card.stack", { "aria-labelledby": id }, el("h2", { id }, title), content);
}

export function field(label, control, hint) {
  control.id = newId();
  const note = hint && el("small", { id: newId() }, hint);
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

export function button(label, onclick, style = "") {
  return el(`button${style}`, { type: "button", onclick }, label);
}

/** A button that opens the file chooser. */
export function fileButton(label, onFile, style = "") {
  const input = el("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    if (file) onFile(file);
  });
  return el(
    "span",
    button(label, () => input.click(), style),
    input,
  );
}

/** Where errors go. It takes no room while it is empty. */
export function alertBox(message) {
  return el("p.alert", { role: "alert" }, message);
}

/** Run `work` once at a time for a control, and show its failure in `alert`. */
export async function attempt(control, alert, work) {
  // Not `disabled`, which would drop the keyboard's focus.
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  fill(alert);
  try {
    await work();
  } catch (error) {
    fill(alert, error.message);
  } finally {
    control.ariaBusy = null;
  }
}

export function meter(share, color) {
  const width = `${Math.min(Math.max(share, 0), 1) * 100}%`;
  return el("span.meter", el("span", { style: { width, background: color ?? "" } }));
}

export function table(headings, rows, style = "") {
  const head = el(
    "tr",
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  return el(`table${style}`, el("thead", head), el("tbody", rows));
}

export function row(heading, ...cells) {
  return el(
    "tr",
    el("th", { scope: "row" }, heading),
    cells.map((cell) => el("td", cell)),
  );
}

/** A table of the first `most` items, with a button for more of them. */
export function shortTable(headings, items, toRow, most) {
  const grid = table(headings, items.slice(0, most).map(toRow), ".figures");
  const body = grid.tBodies[0];
  const label = () => `Show more (${items.length - body.rows.length} left)`;
  const showMore = () => {
    body.append(...items.slice(body.rows.length, body.rows.length + 200).map(toRow));
    more.textContent = label();
    more.hidden = body.rows.length === items.length;
  };
  const more = button(label(), showMore, ".link");
  return el("div", grid, items.length > most && more);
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
    const about = { role: "tabpanel", tabindex: 0, "aria-labelledby": buttons[index].id };
    return el("div", { id: newId(), ...about }, content);
  });
  function show(chosen) {
    buttons.forEach((tab, index) => {
      tab.setAttribute("aria-controls", panels[index].id);
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      panels[index].hidden = index !== chosen;
    });
  }
  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (buttons.indexOf(event.target) + step + buttons.length) % buttons.length;
    show(next);
    buttons[next].focus();
  }
  show(0);
  const list = el("div", { role: "tablist", "aria-label": label, onkeydown }, buttons);
  return { element: el("div.tabs", list, panels), panels, show };
}
