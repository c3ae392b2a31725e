"""A model as a notebook shows it."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from html import escape

from gaintree.errors import GaintreeError
from gaintree.types import FeatureSummary, Summary

_SHOWN_COLUMNS = 10
_LEFT = 'style="text-align:left;padding-right:1em"'


def model_html(model: Summary, title: str, export: Callable[[str], str] | None) -> str:
    """`export` gives the model in a format. Without it, or for an ensemble, no tree is drawn."""
    drawing = ""
    notes = model.notes
    if export and model.trees == 1:
        try:
            drawing = _drawing(export("svg"))
        except GaintreeError as error:
            notes = [f"The tree is not drawn. {error}", *notes]
    body = _heading(model, title) + drawing + _importances(model.features) + _notes(notes)
    # The classes keep MathJax from taking two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _heading(model: Summary, title: str) -> str:
    lines = [model.in_words()]
    if model.evaluation:
        lines += model.evaluation.in_words().splitlines()
    return f"<p><strong>{escape(title)}</strong><br>{'<br>'.join(map(escape, lines))}</p>"


def _drawing(svg: str) -> str:
    """As an image, in which nothing can run and whose styles stay its own."""
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    image = f'<img alt="The tree" style="max-width:none" src="{source}">'
    return f'<div style="overflow:auto;max-height:44em">{image}</div>'


def _importances(features: Sequence[FeatureSummary]) -> str:
    ranked = sorted(features, key=lambda feature: -feature.importance)
    rows = "".join(
        f"<tr><td {_LEFT}>{escape(feature.name)}</td>"
        f'<td style="text-align:right">{feature.importance:.1%}</td></tr>'
        for feature in ranked[:_SHOWN_COLUMNS]
        if feature.importance
    )
    if not rows:
        return ""
    return f"<table><tr><th {_LEFT}>Column</th><th>Importance</th></tr>{rows}</table>"


def _notes(notes: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    return f"<ul>{items}</ul>" if items else ""
