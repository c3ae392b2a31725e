// Modal questions, and passing messages.

import { el, newId } from "./dom.js";
import { alertBox, attempt } from "./widgets.js";

/** Resolves to whether the user confirmed. If `onConfirm` fails, the dialog stays and says why. */
export function ask({ title, content, confirm, onConfirm, isDangerous = false }) {
  const [id, alert] = [newId(), alertBox()];
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(buttons, alert, async () => {
      await onConfirm?.();
      dialog.close("confirmed");
    });
  };
  const buttons = el(
    "div.actions",
    el("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    el(isDangerous ? "button.danger" : "button.primary", confirm),
  );
  const form = el("form.stack", { onsubmit }, el("h2", { id }, title), content, alert, buttons);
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
