// The model in each export format.

import { download, modelPath } from "../api.js";
import { el } from "../dom.js";
import { exportName } from "../format.js";
import { isEnsemble } from "../learners.js";
import { alertBox, attempt, button, card, field, select } from "../widgets.js";
import { choosePicture } from "./picture.js";

const OF_ONE_TREE = [
  ["text", "Text", "txt"],
  ["rules", "Rules", "rules.txt"],
  ["dot", "DOT", "dot"],
];
const OF_THE_MODEL = [
  ["python", "Python", "py"],
  ["javascript", "JavaScript", "mjs"],
  ["onnx", "ONNX", "onnx"],
  ["json", "JSON", "json"],
];
const PMML = ["pmml", "PMML", "pmml"]; // which holds no ensemble
const DIALECTS = Object.entries({
  sqlite: "SQLite",
  postgresql: "PostgreSQL",
  mysql: "MySQL",
  mssql: "SQL Server",
});

/** `shownStore` gives the store of the tree that is drawn on the page. */
export function exportsCard(model, cutoff, shownStore) {
  const alert = alertBox();
  const dialect = select({}, DIALECTS);
  const table = el("input", { placeholder: "data", autocomplete: "off" });
  const probabilities = el("input", { type: "checkbox", checked: Boolean(model.classes) });
  const shownTree = () => ({ tree: isEnsemble(model) ? shownStore().number : null });
  const exporter = ([format, label, ending], options = () => ({})) => {
    const control = button(label, () =>
      attempt(control, alert, () => {
        const query = { format, threshold: cutoff.value, ...options() };
        return download(exportName(model, ending), modelPath(model.id, "/export"), { query });
      }),
    );
    control.ariaLabel = `Download ${label}`;
    return control;
  };
  const sql = exporter(["sql", "SQL", "sql"], () => ({
    dialect: dialect.value,
    table: table.value,
    probabilities: probabilities.checked || null,
  }));
  const picture = () => choosePicture(model, { threshold: cutoff.value, ...shownTree() });
  return card(
    "Export",
    cutoff.note(),
    el("p.hint", isEnsemble(model) ? "The tree on show, to read:" : "To read:"),
    el(
      "div.formats",
      button("Picture", picture),
      OF_ONE_TREE.map((format) => exporter(format, shownTree)),
    ),
    el("p.hint", "To run elsewhere:"),
    el(
      "div.formats",
      OF_THE_MODEL.map((format) => exporter(format)),
      !isEnsemble(model) && exporter(PMML),
    ),
    el("div.sql", field("Database", dialect), field("Table", table), sql),
    model.classes && el("label.check", probabilities, "SQL gives probabilities too"),
    alert,
  );
}
