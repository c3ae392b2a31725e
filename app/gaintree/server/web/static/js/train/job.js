// Training as a job, with its progress and a way to cancel it.

import { call } from "../api.js";
import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { button } from "../widgets.js";

const FIRST_WAIT_MS = 80;
const LONGEST_WAIT_MS = 700;
const MOST_FAILED_POLLS = 15;

/** Shows the progress in `box`. Resolves to the model's id, or to null if it was cancelled. */
export async function trainAsJob(file, query, box) {
  const bar = el("progress", { max: 1, "aria-label": "Training" });
  const status = el("span", "Uploading…");
  let wantsCancel = false;
  const cancel = button("Cancel", () => {
    wantsCancel = true;
    fill(status, "Cancelling…");
  });
  fill(box, bar, status, cancel);
  try {
    let job = await call("jobs", { file, query });
    let [wait, failures] = [FIRST_WAIT_MS, 0];
    while (job.status === "queued" || job.status === "running") {
      if (job.status === "running") bar.value = job.progress;
      if (!wantsCancel) fill(status, statusText(job));
      await new Promise((resolve) => setTimeout(resolve, wait));
      wait = Math.min(wait * 1.3, LONGEST_WAIT_MS);
      try {
        job = await call(`jobs/${job.id}`, { method: wantsCancel ? "DELETE" : "GET" });
        failures = 0;
      } catch (error) {
        // A job outlives a restart of the server, so a failed poll is not a failed job.
        if (error.status < 500 || ++failures > MOST_FAILED_POLLS) throw error;
      }
    }
    if (job.status === "failed") throw new Error(job.error);
    if (job.status === "cancelled") toast("Training is cancelled.");
    return job.model_id;
  } finally {
    fill(box);
  }
}

function statusText(job) {
  return job.status === "queued"
    ? "Waiting to start…"
    : `Training: ${Math.floor(job.progress * 100)}%`;
}
