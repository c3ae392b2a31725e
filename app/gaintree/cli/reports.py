"""Results as a person reads them in a terminal."""

import math
import re
from collections.abc import Sequence

from gaintree.types import Alias, AliasMove, Drift, Evaluation, Json, Model, Scored

MOST_TREE_LINES = 80
_SCORE_NAMES = {"auc": "AUC", "accuracy": "Accuracy", "r2": "R²"}
_ODD_VALUES = {
    "unknown": "an unknown value",
    "never_seen": "a value never seen in training",
    "out_of_range": "a value far outside the training range",
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Names and values come from tables, and must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def model_report(model: Model, tree_text: str) -> str:
    lines = tree_text.splitlines()
    if (hidden := len(lines) - MOST_TREE_LINES) > 0:
        lines[MOST_TREE_LINES:] = [f"… {hidden:,} more lines: gaintree export {model.id}"]
    lines += ["", f"Model {model.id}: {model.in_words()}"]
    if model.evaluation:
        lines.append(model.evaluation.in_words())
        lines += [sizes_line(model.evaluation)] if model.evaluation.sizes else []
    lines += [f"Left out {column['name']}. {column['reason']}" for column in model.ignored]
    return "\n".join(lines + [f"Note: {note}" for note in model.notes])


def importances_table(model: Model) -> str:
    used = sorted((f for f in model.features if f.required), key=lambda f: -f.importance)
    table = _table(
        [("COLUMN", "IMPORTANCE"), *((f.name, f"{f.importance:.1%}") for f in used[:30])]
    )
    return f"{table}\n\nIt has {model.trees:,} trees. To see one: gaintree show {model.id} --tree 0"


def sizes_line(scores: Evaluation) -> str:
    name = "auc" if scores.auc else "accuracy" if scores.accuracy is not None else "r2"
    tried = [(f"{size['leaves']:,}", size) for size in scores.sizes or ()]
    tried += [("the ensemble", scores.ensemble or {})]
    shown = "; ".join(f"{label}: {each.get(name) or 0:.3f}" for label, each in tried)
    return f"{_SCORE_NAMES[name]} by leaves. {shown}"


def node_report(model: Model, nodes: list[Json]) -> str:
    """The first of the `nodes`, the gain that each column offered there, and its branches."""
    node, *children = nodes
    where = node["condition"]["text"] if node["condition"] else "the root"
    counts = ", ".join(f"{rows:g} {label}" for label, rows in (node["distribution"] or {}).items())
    lines = [
        f"Node {node['id']} ({where}): {node['rows']:g} rows{f' ({counts})' if counts else ''}, "
        f"impurity {_figure(node['impurity']) or 'not kept'}"
    ]
    if not children:
        return f"{lines[0]}\nIt is a leaf, and answers {node['value']}."
    gains = [
        (
            f"{c['feature']}{' *' * (c['feature'] == node['feature'])}",
            _figure(c["gain"]),
            _figure(c["gain_ratio"]),
            "" if c["threshold"] is None else str(c["threshold"]),
        )
        for c in node["candidates"]
    ]
    table = _table([("COLUMN", "GAIN", "GAIN RATIO", "THRESHOLD"), *gains])
    lines += [
        "",
        table if gains else "The gains are kept only for a single tree's first 200 splits.",
        "",
    ]
    if gains and model.algorithm == "c45" and model.options.get("cut_penalty", True):
        lines.insert(-1, "A number's gain is less its penalty; --no-cut-penalty trains without it.")
    return "\n".join(lines + [f"--node {c['id']}: {c['condition']['text']}" for c in children])


def cutoffs_table(model: Model) -> str:
    if not (model.evaluation and model.evaluation.cutoffs):
        return "Only a model of two classes that was evaluated by this release has cut-offs."
    rows = [
        (
            f"{math.floor(c['threshold'] * 1e6) / 1e6:g}",
            *(f"{c[name]:.1%}" for name in ("flagged", "recall", "precision")),
            f"{c['lift']:.2f}",
        )
        for c in model.evaluation.leaf_cutoffs or model.evaluation.cutoffs
    ]
    return _table([("THRESHOLD", "FLAGGED", "RECALL", "PRECISION", "LIFT"), *rows])


def drift_report(drift: Drift) -> str:
    rows = [
        (f["name"], f"{f['psi']:.3f}", *(f"{f[kind]:.1%}" for kind in _ODD_VALUES))
        for f in drift.features
    ]
    table = _table([("COLUMN", "PSI", "UNKNOWN", "NEVER SEEN", "OUT OF RANGE"), *rows])
    summary = f"{drift.rows:,} rows; the predictions have a PSI of {drift.prediction_psi:.3f}"
    return "\n".join([table, "", summary, *(f"Note: {note}" for note in drift.notes)])


def odd_rows_line(scored: Scored) -> str:
    counts = ((getattr(scored, kind), words) for kind, words in _ODD_VALUES.items())
    found = ", ".join(f"{count:,} had {words}" for count, words in counts if count)
    return found and f"Of {scored.rows:,} rows, {found}."


def models_table(models: list[Model]) -> str:
    rows = [("ID", "CREATED", "ALGORITHM", "LEAVES", "SCORE", "TARGET", "NAME", "ALIASES")] + [
        (
            model.id,
            model.created_at[:16].replace("T", " "),
            model.algorithm,
            str(model.leaves),
            _headline(model.evaluation) if model.evaluation else "",
            model.target,
            model.name or "",
            ", ".join(model.aliases),
        )
        for model in models
    ]
    return _table(rows) if models else "There are no models."


def alias_report(alias: Alias) -> str:
    has_moved = alias.previous_model_id not in (None, alias.model_id)
    was = f" (was {alias.previous_model_id})" if has_moved else ""
    return "\n".join(
        [f"{alias.name} -> {alias.model_id}{was}", *(f"Note: {note}" for note in alias.notes)]
    )


def history_table(moves: list[AliasMove]) -> str:
    rows = [(move.at[:19].replace("T", " "), move.model_id, move.key or "") for move in moves]
    return _table([("SINCE", "MODEL", "KEY"), *rows])


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.2g}" if 1e-12 <= value < 0.001 else f"{value:.3f}"


def _headline(scores: Evaluation) -> str:
    if scores.accuracy is not None:
        return f"{scores.accuracy:.1%}"
    return "R² undefined" if scores.r2 is None else f"R² {scores.r2:.3f}"
