// What is done with a dropped table: scoring it, and checking it for drift.

import { call, download, modelPath } from "../api.js";
import { el, fill } from "../dom.js";
import { acceptDrops } from "../drop.js";
import { counted, fileStem, listed, percent } from "../format.js";
import { chosenOptions, fileOptions, offerSheets } from "../train/options.js";
import {
  alertBox,
  attempt,
  button,
  card,
  fileButton,
  meter,
  notesList,
  row,
  shortTable,
} from "../widgets.js";

const FIRST_ROWS = 8;
const LARGE_SHIFT = 0.25;

/** `work` takes the file and the form's options, and resolves to what is to be shown. */
function fileCard({ title, about, choose, fields = null, work }) {
  const [alert, result] = [alertBox(), el("div.stack.outcome", { role: "status" })];
  const chooser = fileButton(choose, (file) => take(file, true));
  const again = Object.assign(
    button("Same file again", () => take(last)),
    { hidden: true },
  );
  const form = el(
    "form.stack",
    { onsubmit: (event) => event.preventDefault() },
    fields,
    el("div.actions", chooser, again),
    alert,
    result,
    fileOptions(),
  );
  let last = null;

  function take(file, isNew = false) {
    attempt(chooser, alert, async () => {
      if (isNew) offerSheets(form, []);
      [last, again.hidden] = [file, false];
      fill(result);
      try {
        fill(result, await work(file, chosenOptions(form)));
      } catch (error) {
        if (error.sheets) offerSheets(form, error.sheets);
        throw error;
      }
    });
  }

  return acceptDrops(card(title, el("p.hint", about), form), (file) => take(file, true));
}

export function scoreFileCard(model, cutoff) {
  const explain = el("input", { type: "checkbox", name: "explain", value: "true" });
  return fileCard({
    title: "Score a file",
    about: "Drop a table here, and get it back as CSV with a prediction for every row.",
    choose: "Choose a file to score",
    fields: [cutoff.note(), el("label.check", explain, "Add a reason to each row")],
    async work(file, options) {
      const name = `${fileStem(file)}-scored.csv`;
      const query = { ...options, keep_dialect: true, threshold: cutoff.value };
      const sent = { file, query, accept: "text/csv" };
      return scoredReport(name, await download(name, modelPath(model.id, "/predict"), sent));
    },
  });
}

function scoredReport(name, headers) {
  const rows = (kind) => Number(headers.get(`Gaintree-${kind}Rows`));
  const had = (kind, style, what) =>
    rows(kind) > 0 && el(style, `${counted(rows(kind), "row")} had ${what}`);
  const values = Object.entries(JSON.parse(headers.get("Gaintree-Never-Seen-Values") ?? "{}"));
  const which = values.map(([column, texts]) => `${column} = ${listed(texts, 5)}`).join("; ");
  const neverSeen = `values never seen in training${which && `, such as ${which}`}`;
  return [
    el("p", `Downloaded ${name}, with ${counted(rows(""), "row")}.`),
    had("Never-Seen-", "p.warning", `${neverSeen}. Their answers may be wrong.`),
    had("Out-Of-Range-", "p.warning", "numbers far outside the training range. Check the units."),
    had("Unknown-", "p.hint", "blanks in columns that the model tests."),
  ];
}

export function driftCard(model) {
  return fileCard({
    title: "Check for drift",
    about: "Drop a recent table here, to see how far it has moved from the training table.",
    choose: "Choose a file to check",
    work: async (file, query) =>
      driftReport(await call(modelPath(model.id, "/drift"), { file, query })),
  });
}

function driftReport({ rows, prediction_psi: psi, features, notes }) {
  const toRow = (feature) =>
    row(
      feature.name,
      meter(feature.psi / (2 * LARGE_SHIFT), feature.psi >= LARGE_SHIFT ? "var(--danger)" : null),
      feature.psi.toFixed(2),
      percent(feature.never_seen),
      percent(feature.out_of_range),
    );
  const headings = ["Column", "", "PSI", "New", "Far out"];
  return [
    el(
      "p",
      `${counted(rows, "row")}. The predictions have a PSI of `,
      el("b", psi.toFixed(2)),
      ".",
    ),
    notes.length ? notesList(notes) : el("p", "Nothing has moved by more than chance."),
    shortTable(headings, features, toRow, FIRST_ROWS),
    el("p.hint", "A PSI from 0.1 is a shift, and from 0.25 a large one."),
  ];
}
