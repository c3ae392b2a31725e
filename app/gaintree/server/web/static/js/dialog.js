// Modal questions, and brief messages.

import { alertBox, attempt } from "./alerts.js";
import { el, newId } from "./dom.js";
import { button } from "./widgets.js";

const TOAST_MS = 3000;
const TOAST_MS_PER_LETTER = 40;

let toastTimer;

/** Resolves to whether the user confirmed. If `onConfirm` fails, the dialog stays and says why. */
export function ask({ title, content, confirm, onConfirm, isDangerous = false }) {
  const titleId = newId();
  const alert = alertBox();
  const buttons = el(
    "div.actions",
    button("Cancel", () => dialog.close()),
    el(isDangerous ? "button.danger" : "button.primary", confirm),
  );
  const heading = el("h2", { id: titleId }, title);
  const form = el("form.stack", { onsubmit }, heading, content, alert, buttons);
  const dialog = el("dialog", { "aria-labelledby": titleId }, form);

  function onsubmit(event) {
    event.preventDefault();
    attempt(buttons, alert, async () => {
      await onConfirm?.();
      dialog.close("confirmed");
    });
  }

  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed");
    });
  });
}

export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  const readingTime = TOAST_MS + TOAST_MS_PER_LETTER * message.length;
  toastTimer = setTimeout(() => box.replaceChildren(), readingTime);
}

export function toastError(error) {
  toast(error.message);
}
