// What is done with a dropped table: scoring it, and checking it for drift.

import { alertBox, attempt } from "../alerts.js";
import { download, modelPath, requestJson } from "../api.js";
import { el, fill } from "../dom.js";
import { counted, fileStem, listed, percent } from "../format.js";
import { reworded } from "../messages.js";
import { chosenOptions, fileOptions, offerSheets } from "../train/options.js";
import {
  acceptDrops,
  button,
  card,
  fileButton,
  meter,
  notesList,
  shortTable,
  tableRow,
} from "../widgets.js";

const FIRST_ROWS = 8;
const LARGE_SHIFT = 0.25; // of the population stability index; it fills half of a bar

/** `work` takes the file and the form's options, and resolves to what is to be shown. */
function fileCard({ title, about, chooseLabel, fields = null, work }) {
  const alert = alertBox();
  const result = el("div.stack.outcome", { role: "status" });
  const chooser = fileButton(chooseLabel, takeNewFile);
  const again = button("Same file again", () => attempt(chooser, alert, run));
  again.hidden = true;
  const form = el(
    "form.stack",
    { onsubmit: (event) => event.preventDefault() },
    fields,
    el("div.actions", chooser, again),
    alert,
    result,
    fileOptions(),
  );
  let file = null;

  function takeNewFile(newFile) {
    attempt(chooser, alert, () => {
      file = newFile;
      again.hidden = false;
      offerSheets(form, []);
      return run();
    });
  }

  async function run() {
    result.replaceChildren();
    try {
      fill(result, await work(file, chosenOptions(form)));
    } catch (error) {
      if (error.sheets) offerSheets(form, error.sheets);
      throw error;
    }
  }

  return acceptDrops(card(title, el("p.hint", about), form), takeNewFile);
}

export function scoreFileCard(model, cutoff) {
  const explain = el("input", { type: "checkbox", name: "explain", value: "true" });
  return fileCard({
    title: "Score a file",
    about: "Drop a table here, and get it back as CSV with a prediction for every row.",
    chooseLabel: "Choose a file to score",
    fields: [cutoff.note(), el("label.check", explain, "Add a reason to each row")],
    async work(file, options) {
      const name = `${fileStem(file)}-scored.csv`;
      const query = { ...options, keep_dialect: true, threshold: cutoff.value };
      const path = modelPath(model.id, "/predict");
      const headers = await download(name, path, { file, query, accept: "text/csv" });
      return scoredReport(name, headers);
    },
  });
}

function scoredReport(name, headers) {
  const rows = Number(headers.get("Gaintree-Rows"));
  const neverSeen = Number(headers.get("Gaintree-Never-Seen-Rows"));
  const outOfRange = Number(headers.get("Gaintree-Out-Of-Range-Rows"));
  const unknown = Number(headers.get("Gaintree-Unknown-Rows"));
  const examples = neverSeenExamples(headers);
  return [
    el("p", `Downloaded ${name}, with ${counted(rows, "row")}.`),
    rowsHad(
      "p.warning",
      neverSeen,
      `values never seen in training${examples}. Their answers may be wrong.`,
    ),
    rowsHad("p.warning", outOfRange, "numbers far outside the training range. Check the units."),
    rowsHad("p.hint", unknown, "blanks in columns that the model tests."),
  ];
}

function rowsHad(selector, rows, what) {
  return rows > 0 ? el(selector, `${counted(rows, "row")} had ${what}`) : null;
}

function neverSeenExamples(headers) {
  const byColumn = JSON.parse(headers.get("Gaintree-Never-Seen-Values") ?? "{}");
  const texts = Object.entries(byColumn).map(
    ([column, values]) => `${column} = ${listed(values, 5)}`,
  );
  return texts.length ? `, such as ${texts.join("; ")}` : "";
}

export function driftCard(model) {
  return fileCard({
    title: "Check for drift",
    about: "Drop a recent table here, to see how far it has moved from the training table.",
    chooseLabel: "Choose a file to check",
    work: async (file, query) =>
      driftReport(await requestJson(modelPath(model.id, "/drift"), { file, query })),
  });
}

function driftReport({ rows, prediction_psi: psi, features, notes }) {
  const toRow = (feature) =>
    tableRow(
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
    notes.length
      ? notesList(notes.map(reworded))
      : el("p", "Nothing has moved by more than chance."),
    shortTable(headings, features, toRow, FIRST_ROWS),
    el("p.hint", "A PSI from 0.1 is a shift, and from 0.25 a large one."),
  ];
}
