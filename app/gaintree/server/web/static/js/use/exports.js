// The model in each export format.

import { alertBox, attempt } from "../alerts.js";
import { download, modelPath } from "../api.js";
import { el } from "../dom.js";
import { exportName } from "../format.js";
import { isEnsemble } from "../learners.js";
import { button, card, field, select } from "../widgets.js";
import { choosePicture } from "./picture.js";

const FORMATS = {
  text: { label: "Text", extension: "txt" },
  rules: { label: "Rules", extension: "rules.txt" },
  dot: { label: "DOT", extension: "dot" },
  python: { label: "Python", extension: "py" },
  javascript: { label: "JavaScript", extension: "mjs" },
  onnx: { label: "ONNX", extension: "onnx" },
  json: { label: "JSON", extension: "json" },
  pmml: { label: "PMML", extension: "pmml" },
  sql: { label: "SQL", extension: "sql" },
};
const DIALECTS = {
  sqlite: "SQLite",
  postgresql: "PostgreSQL",
  mysql: "MySQL",
  mssql: "SQL Server",
};

/** `shownTreeIndex` tells which of an ensemble's trees is drawn on the page. */
export function exportsCard(model, cutoff, shownTreeIndex) {
  const alert = alertBox();
  const dialect = select({}, Object.entries(DIALECTS));
  const tableName = el("input", { placeholder: "data", autocomplete: "off" });
  const probabilities = el("input", { type: "checkbox", checked: Boolean(model.classes) });

  function modelQuery() {
    return { threshold: cutoff.value };
  }

  function treeQuery() {
    return { ...modelQuery(), tree: isEnsemble(model) ? shownTreeIndex() : null };
  }

  function sqlQuery() {
    const query = { ...modelQuery(), dialect: dialect.value, table: tableName.value };
    if (probabilities.checked) query.probabilities = true;
    return query;
  }

  /** `currentQuery` is called at each click, since the options may have changed by then. */
  function downloadButton(format, currentQuery) {
    const { label } = FORMATS[format];
    const control = button(label, () =>
      attempt(control, alert, () => downloadExport(model, format, currentQuery())),
    );
    control.ariaLabel = `Download ${label}`;
    return control;
  }

  const toRead = ["text", "rules", "dot"].map((format) => downloadButton(format, treeQuery));
  const toRun = ["python", "javascript", "onnx", "json"].map((format) =>
    downloadButton(format, modelQuery),
  );
  if (!isEnsemble(model)) toRun.push(downloadButton("pmml", modelQuery));
  const picture = button("Picture", () => choosePicture(model, treeQuery()));
  const sql = downloadButton("sql", sqlQuery);
  return card(
    "Export",
    cutoff.note(),
    el("p.hint", isEnsemble(model) ? "The tree on show, to read:" : "To read:"),
    el("div.formats", picture, toRead),
    el("p.hint", "To run elsewhere:"),
    el("div.formats", toRun),
    el("div.sql", field("Database", dialect), field("Table", tableName), sql),
    model.classes && el("label.check", probabilities, "SQL gives probabilities too"),
    alert,
  );
}

function downloadExport(model, format, query) {
  const name = exportName(model, FORMATS[format].extension);
  return download(name, modelPath(model.id, "/export"), { query: { format, ...query } });
}
