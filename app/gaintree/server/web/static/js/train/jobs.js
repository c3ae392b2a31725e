// Training as a job. Running jobs are listed above every view, each with a way to cancel it.

import { call, modelPath } from "../api.js";
import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { mayOnlyPredict } from "../key.js";
import { plainly } from "../messages.js";
import { button } from "../widgets.js";

const FIRST_WAIT_MS = 80;
const LONGEST_WAIT_MS = 1000;
const JOBS_LOOKED_AT = 200;

const tray = document.getElementById("jobs");
const followed = new Set();
const files = new Map();

/** The file that a model was trained on, if that was in this tab. */
export function fileOf(model) {
  return files.get(model.id);
}

export function keepFile(model, file) {
  files.set(model.id, file);
}

/** While `origin` is on show, the model opens when it is ready, and a failure is thrown. */
export async function train(file, query, origin) {
  const line = new JobLine(query.name || file.name);
  let job;
  try {
    job = await line.follow(await call("jobs", { file, query }));
  } catch (error) {
    job = { status: "failed", error: error.message };
  }
  if (job.model_id) files.set(job.model_id, file);
  if (!origin.isConnected || job.status === "cancelled") return line.end(job);
  line.element.remove();
  if (job.status === "failed") throw new Error(job.error);
  location.hash = `#/${modelPath(job.model_id)}`;
}

/** Those begun before a reload, or by someone else. */
export async function followOpenJobs() {
  if (mayOnlyPredict()) return;
  const asked = { query: { limit: JOBS_LOOKED_AT }, isQuiet: true };
  const { items } = await call("jobs", asked).catch(() => ({ items: [] }));
  for (const job of items.filter((each) => isOpen(each) && !followed.has(each.id))) {
    const line = new JobLine(job.name ?? "A model");
    line
      .follow(job)
      .catch((error) => ({ status: "failed", error: error.message }))
      .then((ended) => line.end(ended));
  }
}

function isOpen(job) {
  return job.status === "queued" || job.status === "running";
}

class JobLine {
  #wantsCancel = false;

  constructor(name) {
    this.name = el("b", name);
    this.bar = el("progress", { max: 1, "aria-label": `Training ${name}` });
    this.status = el("span", "Uploading…");
    const cancel = button("Cancel", () => {
      this.#wantsCancel = true;
      fill(this.status, "Cancelling…");
    });
    this.element = tray.appendChild(el("div.job", this.name, this.bar, this.status, cancel));
  }

  /** Resolves to the job once it has ended. */
  async follow(job) {
    followed.add(job.id);
    let [wait, isAway] = [FIRST_WAIT_MS, false];
    while (isOpen(job)) {
      if (job.status === "running") this.bar.value = job.progress;
      if (isAway) fill(this.status, "Waiting for the server…");
      else fill(this.status, this.#wantsCancel ? "Cancelling…" : statusText(job));
      await new Promise((resolve) => setTimeout(resolve, wait));
      wait = Math.min(wait * 1.3, LONGEST_WAIT_MS);
      try {
        job = await call(`jobs/${job.id}`, { method: this.#wantsCancel ? "DELETE" : "GET" });
        isAway = false;
      } catch (error) {
        // A job outlives a restart of the server, so a failed poll is not a failed job.
        if (!error.isPassing) throw error;
        isAway = true;
      }
    }
    return job;
  }

  end(job) {
    const dismiss = () => this.element.remove();
    if (job.status === "cancelled") {
      toast("Training is cancelled.");
      return dismiss();
    }
    const href = job.model_id && `#/${modelPath(job.model_id)}`;
    const outcome = href
      ? el("a", { href, onclick: dismiss }, "Ready: open the model")
      : `Training failed. ${plainly(job.error)}`;
    const said = el("span.outcome", { role: "status" }, outcome);
    fill(this.element, this.name, said, button("Dismiss", dismiss, ".quiet"));
  }
}

function statusText(job) {
  return job.status === "queued"
    ? "Waiting to start…"
    : `Training: ${Math.floor(job.progress * 100)}%`;
}
