"""Results as a person reads them in a terminal."""

import math
import re
from collections.abc import Sequence
from typing import Literal

from gaintree.types import Alias, AliasMove, Drift, Evaluation, ModelSummary, MovedAlias, Scored
from gaintree.types.scores import MainScores
from gaintree.types.trees import Node

MOST_TREE_LINES = 80
MOST_COLUMNS = 30
_SCORE_NAMES = {"auc": "AUC", "accuracy": "Accuracy", "r2": "R²"}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Names and values come from tables, and must not steer the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def model_report(model: ModelSummary, tree_text: str) -> str:
    lines = tree_text.splitlines()
    if (hidden := len(lines) - MOST_TREE_LINES) > 0:
        lines[MOST_TREE_LINES:] = [f"… {hidden:,} more lines: gaintree export {model.id}"]
    lines += ["", f"Model {model.id}: {model.in_words()}"]
    if model.evaluation:
        lines.append(model.evaluation.in_words())
        if model.evaluation.sizes:
            lines.append(_sizes_line(model.evaluation))
    lines += [f"Left out {column['name']}. {column['reason']}" for column in model.ignored]
    return "\n".join(lines + _noted(model.notes))


def _sizes_line(scores: Evaluation) -> str:
    """The main score of smaller trees, and of the ensemble that taught them."""
    metric: Literal["auc", "accuracy", "r2"]
    if scores.auc:
        metric = "auc"
    elif scores.accuracy is not None:
        metric = "accuracy"
    else:
        metric = "r2"
    tried: dict[str, MainScores] = {f"{size['leaves']:,}": size for size in scores.sizes or ()}
    tried["the ensemble"] = scores.ensemble or {}
    shown = "; ".join(f"{label}: {each.get(metric) or 0:.3f}" for label, each in tried.items())
    return f"{_SCORE_NAMES[metric]} by leaves. {shown}"


def importances_table(model: ModelSummary) -> str:
    used = [feature for feature in model.features if feature.required]
    used.sort(key=lambda feature: -feature.importance)
    rows = [(feature.name, f"{feature.importance:.1%}") for feature in used[:MOST_COLUMNS]]
    table = _table(("COLUMN", "IMPORTANCE"), rows)
    return f"{table}\n\nIt has {model.trees:,} trees. To see one: gaintree show {model.id} --tree 0"


def node_report(model: ModelSummary, nodes: list[Node]) -> str:
    """The first of the `nodes`, the gain that each column offered there, and its branches."""
    node, *children = nodes
    if not children:
        return f"{_node_line(node)}\nIt is a leaf, and answers {node['value']}."
    lines = [_node_line(node), ""]
    if node["candidates"]:
        lines.append(_gains_table(node))
        if model.algorithm == "c45" and model.options.get("cut_penalty", True):
            lines.append("A number's gain is less its penalty; --no-cut-penalty trains without it.")
    else:
        lines.append("The gains are kept only for a single tree's first 200 splits.")
    lines.append("")
    lines += [f"--node {child['id']}: {_branch_to(child)}" for child in children]
    return "\n".join(lines)


def _branch_to(node: Node) -> str:
    return node["condition"]["text"] if node["condition"] else "the root"


def _node_line(node: Node) -> str:
    rows = f"{node['rows']:g} rows"
    if node["distribution"]:
        by_class = ", ".join(f"{count:g} {label}" for label, count in node["distribution"].items())
        rows += f" ({by_class})"
    impurity = "not kept" if node["impurity"] is None else _figure(node["impurity"])
    return f"Node {node['id']} ({_branch_to(node)}): {rows}, impurity {impurity}"


def _gains_table(node: Node) -> str:
    """A star marks the column that the node tests."""
    rows = []
    for candidate in node["candidates"]:
        name = candidate["feature"]
        if name == node["feature"]:
            name += " *"
        ratio = "" if candidate["gain_ratio"] is None else _figure(candidate["gain_ratio"])
        threshold = "" if candidate["threshold"] is None else str(candidate["threshold"])
        rows.append((name, _figure(candidate["gain"]), ratio, threshold))
    return _table(("COLUMN", "GAIN", "GAIN RATIO", "THRESHOLD"), rows)


def cutoffs_table(model: ModelSummary) -> str:
    if not (model.evaluation and model.evaluation.cutoffs):
        return "Only a model of two classes that was evaluated by this release has cut-offs."
    rows = [
        (
            # Rounded down, so that the threshold as it is printed flags the same rows.
            f"{math.floor(cutoff['threshold'] * 1e6) / 1e6:g}",
            f"{cutoff['flagged']:.1%}",
            f"{cutoff['recall']:.1%}",
            f"{cutoff['precision']:.1%}",
            f"{cutoff['lift']:.2f}",
        )
        for cutoff in model.evaluation.leaf_cutoffs or model.evaluation.cutoffs
    ]
    return _table(("THRESHOLD", "FLAGGED", "RECALL", "PRECISION", "LIFT"), rows)


def drift_report(drift: Drift) -> str:
    rows = [
        (
            feature["name"],
            f"{feature['psi']:.3f}",
            f"{feature['unknown']:.1%}",
            f"{feature['never_seen']:.1%}",
            f"{feature['out_of_range']:.1%}",
        )
        for feature in drift.features
    ]
    table = _table(("COLUMN", "PSI", "UNKNOWN", "NEVER SEEN", "OUT OF RANGE"), rows)
    summary = f"{drift.rows:,} rows; the predictions have a PSI of {drift.prediction_psi:.3f}"
    return "\n".join([table, "", summary, *_noted(drift.notes)])


def odd_rows_line(scored: Scored) -> str | None:
    counts = {
        "an unknown value": scored.unknown,
        "a value never seen in training": scored.never_seen,
        "a value far outside the training range": scored.out_of_range,
    }
    found = [f"{count:,} had {what}" for what, count in counts.items() if count]
    return f"Of {scored.rows:,} rows, {', '.join(found)}." if found else None


def models_table(models: Sequence[ModelSummary]) -> str:
    if not models:
        return "There are no models."
    rows = [
        (
            model.id,
            _time(model.created_at, "minute"),
            model.algorithm,
            str(model.leaves),
            _headline(model.evaluation) if model.evaluation else "",
            model.target,
            model.name or "",
            ", ".join(model.aliases),
        )
        for model in models
    ]
    header = ("ID", "CREATED", "ALGORITHM", "LEAVES", "SCORE", "TARGET", "NAME", "ALIASES")
    return _table(header, rows)


def _headline(scores: Evaluation) -> str:
    if scores.accuracy is not None:
        return f"{scores.accuracy:.1%}"
    return "R² undefined" if scores.r2 is None else f"R² {scores.r2:.3f}"


def alias_report(alias: Alias) -> str:
    line = f"{alias.name} -> {alias.model_id}"
    if not isinstance(alias, MovedAlias):
        return line
    if alias.previous_model_id not in (None, alias.model_id):
        line += f" (was {alias.previous_model_id})"
    return "\n".join([line, *_noted(alias.notes)])


def history_table(moves: list[AliasMove]) -> str:
    rows = [(_time(move.at, "second"), move.model_id, move.key or "") for move in moves]
    return _table(("SINCE", "MODEL", "KEY"), rows)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _noted(notes: Sequence[str]) -> list[str]:
    return [f"Note: {note}" for note in notes]


def _time(timestamp: str, to_the: Literal["minute", "second"]) -> str:
    layout = "YYYY-MM-DD hh:mm" if to_the == "minute" else "YYYY-MM-DD hh:mm:ss"
    return timestamp[: len(layout)].replace("T", " ")


def _figure(value: float) -> str:
    """A small value keeps two digits, unless it is only a rounding error."""
    return f"{value:.2g}" if 1e-12 <= value < 0.001 else f"{value:.3f}"
