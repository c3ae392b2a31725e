// Modal questions, and passing messages.

import { el, newId } from "./dom.js";

/** Resolves to whether the user confirmed. */
export function ask({ title, content, confirm, isDangerous = false }) {
  const id = newId();
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close("confirmed");
  };
  const buttons = el(
    "div.actions",
    el("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    el(isDangerous ? "button.danger" : "button.primary", confirm),
  );
  const form = el("form.stack", { onsubmit }, el("h2", { id }, title), content, buttons);
  const dialog = el("dialog", { "aria-labelledby": id }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed");
    });
  });
}

let toastTimer;

export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), 3000 + 40 * message.length);
}
