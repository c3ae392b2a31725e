"""Serving the page. It talks to the same API as any other client."""

import json
import mimetypes
from pathlib import Path
from string import Template

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from gaintree.domain.learners import LEARNERS

_HERE = Path(__file__).parent
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",
    # Revalidated on every visit, so that an upgrade never mixes old modules with new ones.
    "Cache-Control": "no-cache",
}


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def _index(_request: Request) -> Response:
    """The page, with the learners' traits written into it for `js/learners.js`."""
    traits = {
        name: {
            "options": learner.options,
            "prunes_by_default": learner.prunes_by_default,
            "is_textbook": learner.is_textbook,
        }
        for name, learner in LEARNERS.items()
    }
    template = Template((_HERE / "index.html").read_text(encoding="utf-8"))
    return HTMLResponse(template.substitute(learners=json.dumps(traits)), headers=_HEADERS)


async def _docs(_request: Request) -> Response:
    # Swagger UI has inline styles and pictures, which the page's policy forbids.
    return FileResponse(_HERE / "docs.html", headers={"Cache-Control": "no-cache"})


def add_page(app: FastAPI, examples: Path) -> None:
    """Serve the page at `/`, `/docs`, and their assets and the example tables under `/static`."""
    # Some systems call .js plain text, and a browser refuses such a module.
    mimetypes.add_type("text/javascript", ".js")
    app.add_route("/", _index, include_in_schema=False)
    app.add_route("/docs", _docs, include_in_schema=False)
    app.mount("/static/examples", _Assets(directory=examples))
    app.mount("/static", _Assets(directory=_HERE / "static"))
