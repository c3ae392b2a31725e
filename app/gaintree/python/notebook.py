"""A model as a notebook shows it."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

_LEFT = 'style="text-align:left;padding-right:1em"'


def model_html(
    title: str,
    lines: Sequence[str],
    svg: str | None,
    importances: Sequence[tuple[str, float]],
    notes: Sequence[str],
) -> str:
    """The drawing is an image, in which nothing can run and whose styles stay its own."""
    parts = [f"<p><strong>{escape(title)}</strong><br>{'<br>'.join(map(escape, lines))}</p>"]
    if svg:
        source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        image = f'<img alt="The tree" style="max-width:none" src="{source}">'
        parts.append(f'<div style="overflow:auto;max-height:44em">{image}</div>')
    if importances:
        rows = "".join(
            f'<tr><td {_LEFT}>{escape(name)}</td><td style="text-align:right">{share:.1%}</td></tr>'
            for name, share in importances
        )
        parts.append(f"<table><tr><th {_LEFT}>Column</th><th>Importance</th></tr>{rows}</table>")
    if notes:
        parts.append(f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>")
    # The classes keep MathJax from taking two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
