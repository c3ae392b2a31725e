"""Results as a person reads them in a terminal."""

import re

from gaintree.results import Alias, Evaluation, Model

MOST_TREE_LINES = 80
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Names and values come from tables, and must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def model_report(model: Model, tree_text: str) -> str:
    lines = tree_text.splitlines()
    if (hidden := len(lines) - MOST_TREE_LINES) > 0:
        lines[MOST_TREE_LINES:] = [f"… {hidden:,} more lines: gaintree export {model.id}"]
    lines += [
        "",
        f"Model {model.id}: {model.algorithm} for {model.target}, {model.leaves:,} "
        f"lea{'f' if model.leaves == 1 else 'ves'} from {model.rows:,} rows",
    ]
    if model.evaluation:
        lines.append(score_line(model.evaluation))
    lines += [f"Left out {column['name']}. {column['reason']}" for column in model.ignored]
    return "\n".join(lines + [f"Note: {note}" for note in model.notes])


def score_line(scores: Evaluation) -> str:
    if scores.accuracy is None or scores.accuracy_interval is None:
        return (
            f"{_headline(scores)}, RMSE {scores.rmse:.4g}, MAE {scores.mae:.4g} ({scores.method})"
        )
    low, high = scores.accuracy_interval
    return (
        f"Accuracy {scores.accuracy:.1%} ({low:.1%} to {high:.1%}) against a baseline of "
        f"{scores.baseline:.1%} ({scores.method})"
    )


def models_table(models: list[Model], aliases: list[Alias]) -> str:
    rows = [("ID", "CREATED", "ALGORITHM", "LEAVES", "SCORE", "TARGET", "NAME", "ALIASES")] + [
        (
            model.id,
            model.created_at[:16].replace("T", " "),
            model.algorithm,
            str(model.leaves),
            _headline(model.evaluation) if model.evaluation else "",
            model.target,
            model.name or "",
            ", ".join(alias.name for alias in aliases if alias.model_id == model.id),
        )
        for model in models
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join(lines) if models else "There are no models."


def _headline(scores: Evaluation) -> str:
    if scores.accuracy is not None:
        return f"{scores.accuracy:.1%}"
    return "R² undefined" if scores.r2 is None else f"R² {scores.r2:.3f}"
