// Training as a job. Running jobs are listed above every view, each with a way to cancel it.

import { modelAddress, requestJson } from "../api.js";
import { toast } from "../dialog.js";
import { el, fill } from "../dom.js";
import { mayOnlyPredict } from "../key.js";
import { reworded } from "../messages.js";
import { button } from "../widgets.js";

const FIRST_WAIT_MS = 80;
const WAIT_GROWTH = 1.3;
const LONGEST_WAIT_MS = 1000;
const JOBS_LOOKED_AT = 200;

const tray = document.getElementById("jobs");
const followedIds = new Set();
const files = new Map(); // by the id of the model that was trained on each

/** The file that a model was trained on, if that was in this tab. */
export function fileOf(model) {
  return files.get(model.id);
}

export function keepFile(model, file) {
  files.set(model.id, file);
}

/**
 * Train, with a line in the tray. If the element `origin` is still on show when the job ends, the
 * model is opened, or the failure is thrown. If the user has moved on, the line says how it ended.
 */
export async function train(file, query, origin) {
  const line = new JobLine(query.name || file.name);
  let job;
  try {
    const started = await requestJson("jobs", { file, query });
    job = await line.follow(started);
  } catch (error) {
    job = failedJob(error);
  }
  if (job.model_id) files.set(job.model_id, file);
  if (!origin.isConnected || job.status === "cancelled") {
    line.showEnd(job);
    return;
  }
  line.remove();
  if (job.status === "failed") throw new Error(job.error);
  location.hash = modelAddress(job.model_id);
}

/** Follow the jobs that were begun before a reload, or by someone else. */
export async function followOpenJobs() {
  if (mayOnlyPredict()) return;
  const options = { query: { limit: JOBS_LOOKED_AT }, mayAskForKey: false };
  const { items } = await requestJson("jobs", options).catch(() => ({ items: [] }));
  for (const job of items) {
    if (isOpen(job) && !followedIds.has(job.id)) followInTray(job);
  }
}

async function followInTray(job) {
  const line = new JobLine(job.name ?? "A model");
  const ended = await line.follow(job).catch(failedJob);
  line.showEnd(ended);
}

function failedJob(error) {
  return { status: "failed", error: error.message };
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
    this.element = el("div.job", this.name, this.bar, this.status, cancel);
    tray.append(this.element);
  }

  /** Resolves to the job once it has ended. */
  async follow(job) {
    followedIds.add(job.id);
    let wait = FIRST_WAIT_MS;
    let isServerAway = false;
    while (isOpen(job)) {
      if (job.status === "running") this.bar.value = job.progress;
      fill(this.status, isServerAway ? "Waiting for the server…" : this.#statusText(job));
      await new Promise((resolve) => setTimeout(resolve, wait));
      wait = Math.min(wait * WAIT_GROWTH, LONGEST_WAIT_MS);
      try {
        job = await requestJson(`jobs/${job.id}`, { method: this.#wantsCancel ? "DELETE" : "GET" });
        isServerAway = false;
      } catch (error) {
        // A job outlives a restart of the server, so a failed poll is not a failed job.
        if (!error.isTransient) throw error;
        isServerAway = true;
      }
    }
    return job;
  }

  #statusText(job) {
    if (this.#wantsCancel) return "Cancelling…";
    if (job.status === "queued") return "Waiting to start…";
    return `Training: ${Math.floor(job.progress * 100)}%`;
  }

  showEnd(job) {
    if (job.status === "cancelled") {
      toast("Training is cancelled.");
      this.remove();
      return;
    }
    const dismiss = () => this.remove();
    const message = job.model_id
      ? el("a", { href: modelAddress(job.model_id), onclick: dismiss }, "Ready: open the model")
      : `Training failed. ${reworded(job.error)}`;
    const outcome = el("span.outcome", { role: "status" }, message);
    fill(this.element, this.name, outcome, button("Dismiss", dismiss, ".quiet"));
  }

  remove() {
    this.element.remove();
  }
}
