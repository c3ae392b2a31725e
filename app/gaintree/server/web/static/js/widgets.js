// Small parts that several views share.

import { el, fill, newId } from "./dom.js";
import { inPlainWords, plainly } from "./messages.js";

const PROBE_MS = 2000;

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
export function alertBox() {
  return el("p.alert", { role: "alert" });
}

/**
 * Show an error, or with none clear the last. The fields that settle it are marked. With `retry`
 * there is a button, which presses itself once a server that was away is back.
 */
export function showFailure(alert, error, retry) {
  const { text, options } = inPlainWords(error?.message ?? "");
  const mayHelp = error && retry && error.status !== 422 && error.status !== 404;
  const again = mayHelp && button("Try again", retry, ".link");
  fill(alert, text ? [text, again && [" ", again]] : null);
  if (alert.closest("form")) markFields(alert.closest("form"), options);
  if (again && error.isPassing) pressWhenBack(again);
}

async function pressWhenBack(control) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PROBE_MS));
    if (!control.isConnected) return;
    const response = await fetch("health/ready").catch(() => null);
    if (response?.ok) return control.isConnected && control.click();
  }
}

/** Mark the fields of these names, and no others, and unfold them. */
export function markFields(form, names) {
  for (const control of form.querySelectorAll("[name]")) {
    const isMarked = names.includes(control.name);
    control.ariaInvalid = isMarked ? "true" : null;
    if (isMarked) control.closest("details")?.setAttribute("open", "");
  }
}

/** Run `work` once at a time for a control, and show its failure in `alert`. */
export async function attempt(control, alert, work) {
  // Not `disabled`, which would drop the keyboard's focus.
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  showFailure(alert, null);
  try {
    await work();
  } catch (error) {
    showFailure(alert, error);
  } finally {
    control.ariaBusy = null;
  }
}

export function meter(share, color) {
  const width = `${Math.min(Math.max(share, 0), 1) * 100}%`;
  return el("span.meter", el("span", { style: { width, background: color ?? "" } }));
}

/** A named figure over its bar. */
export function compared(label, figure, share, color) {
  return el("div.compared", el("span", label), el("b", figure), meter(share, color));
}

/** `pairs` are [name, value]. */
export function figures(pairs, style) {
  return el(
    `dl${style}`,
    pairs.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );
}

export function badges(names) {
  return names.map((name) => [" ", el("span.badge", name)]);
}

export function notesList(notes, reword = plainly) {
  return el(
    "ul.notes",
    notes.map((note) => el("li", reword(note))),
  );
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
