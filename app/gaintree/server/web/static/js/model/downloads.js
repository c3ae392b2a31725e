// What can be taken away: a scored file, and the tree in each export format.

import { download, modelPath } from "../api.js";
import { toast } from "../dialog.js";
import { el } from "../dom.js";
import { acceptDrops } from "../drop.js";
import { fileStem, modelTitle } from "../format.js";
import { chosenOptions, fileOptions } from "../train/options.js";
import { alertBox, attempt, button, card, field, fileButton, select } from "../widgets.js";

const FORMATS = [
  ["text", "Text", "txt"],
  ["rules", "Rules", "rules.txt"],
  ["svg", "SVG", "svg"],
  ["dot", "DOT", "dot"],
  ["pmml", "PMML", "pmml"],
  ["json", "JSON", "json"],
];
const DIALECTS = Object.entries({
  sqlite: "SQLite",
  postgresql: "PostgreSQL",
  mysql: "MySQL",
  mssql: "SQL Server",
});

export function scoreFileCard(model) {
  const alert = alertBox();
  const explain = el("input", { type: "checkbox", name: "explain", value: "true" });
  const chooser = fileButton("Choose a file to score", score);
  const reading = fileOptions();
  const form = el(
    "form.stack",
    { onsubmit: (event) => event.preventDefault() },
    el("label.check", explain, "Add a reason to each row"),
    chooser,
    alert,
    reading,
  );
  function score(file) {
    attempt(chooser, alert, async () => {
      const name = `${fileStem(file)}-scored.csv`;
      const query = { ...chosenOptions(form), keep_dialect: true };
      const sent = { file, query, accept: "text/csv" };
      await download(name, modelPath(model.id, "/predict"), sent);
      toast(`Downloaded ${name}`);
    });
  }
  const about = "Drop a table here, and get it back as CSV with a prediction for every row.";
  return acceptDrops(card("Score a file", el("p.hint", about), form), score);
}

export function exportsCard(model) {
  const alert = alertBox();
  const dialect = select({}, DIALECTS);
  const table = el("input", { placeholder: "data", autocomplete: "off" });
  const stem = modelTitle(model)
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .slice(0, 80);
  const exporter = ([format, label, ending], options = () => ({})) => {
    const control = button(label, () =>
      attempt(control, alert, () => {
        const query = { format, ...options() };
        return download(`${stem}.${ending}`, modelPath(model.id, "/export"), { query });
      }),
    );
    control.ariaLabel = `Download ${label}`;
    return control;
  };
  const sql = exporter(["sql", "SQL", "sql"], () => ({
    dialect: dialect.value,
    table: table.value,
  }));
  return card(
    "Export",
    el("p.hint", "Download the tree to read, to draw, or to run elsewhere."),
    el(
      "div.formats",
      FORMATS.map((format) => exporter(format)),
    ),
    el("div.sql", field("Database", dialect), field("Table", table), sql),
    alert,
  );
}
