// Showing what went wrong, and offering to try again.

import { el, fill } from "./dom.js";
import { rewordedWithOptions } from "./messages.js";
import { button } from "./widgets.js";

const PROBE_MS = 2000;
const NOT_WORTH_RETRYING = [404, 422];

/** Where errors go. It takes no room while it is empty. */
export function alertBox() {
  return el("p.alert", { role: "alert" });
}

/**
 * Show an error, and mark the fields that its message names. With `retry` there is a button, which
 * presses itself once a server that was away is back.
 */
export function showFailure(alert, error, retry) {
  const { text, options } = rewordedWithOptions(error.message);
  alert.textContent = text;
  markFields(alert.closest("form"), options);
  if (!text || !retry || NOT_WORTH_RETRYING.includes(error.status)) return;
  const retryButton = button("Try again", retry, ".link");
  alert.append(" ", retryButton);
  if (error.isTransient) pressWhenServerIsBack(retryButton);
}

export function clearFailure(alert) {
  alert.replaceChildren();
  markFields(alert.closest("form"), []);
}

/** Put a failure in the place of a container's content. */
export function fillWithFailure(container, error, retry) {
  const alert = alertBox();
  fill(container, alert);
  showFailure(alert, error, retry);
}

async function pressWhenServerIsBack(retryButton) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, PROBE_MS));
    if (!retryButton.isConnected) return;
    const response = await fetch("health/ready").catch(() => null);
    if (response?.ok) break;
  }
  if (retryButton.isConnected) retryButton.click();
}

/** Mark the fields of these names, and no others, and unfold them. `form` may be null. */
export function markFields(form, names) {
  if (!form) return;
  for (const control of form.querySelectorAll("[name]")) {
    const isMarked = names.includes(control.name);
    control.ariaInvalid = isMarked ? "true" : null;
    if (isMarked) control.closest("details")?.setAttribute("open", "");
  }
}

/** Run `work`, unless `control` is still busy with it, and show its failure in `alert`. */
export async function attempt(control, alert, work) {
  // Not `disabled`, which would drop the keyboard's focus.
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  clearFailure(alert);
  try {
    await work();
  } catch (error) {
    showFailure(alert, error);
  } finally {
    control.ariaBusy = null;
  }
}
