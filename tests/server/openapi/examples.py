"""The operations of an OpenAPI document, and the requests that their examples make."""

import json
from typing import NamedTuple

from tests.support.models import TENNIS


class Operation(NamedTuple):
    method: str
    path: str
    spec: dict

    def parameters(self, place):
        return [each for each in self.spec.get("parameters", []) if each["in"] == place]

    def url(self, **values):
        examples = {p["name"]: p["examples"]["example"]["value"] for p in self.parameters("path")}
        return self.path.format(**examples | values)

    def requests(self):
        """What "Try it out" sends for each type of body, if nothing is typed."""
        bodies = []
        for kind, content in self.spec.get("requestBody", {}).get("content", {}).items():
            if kind == "application/json":
                fields = content["schema"].get("properties", {})
                given = content.get("example") or {n: f["examples"][0] for n, f in fields.items()}
                bodies.append({"json": given})
            elif kind == "multipart/form-data":
                is_model = self.path == "/models/import"
                file = json.dumps(bodies[0]["json"]).encode() if is_model else TENNIS
                bodies.append({"files": {"file": ("chosen", file)}})
            else:
                given = content.get("example", TENNIS)
                bodies.append({"content": given, "headers": {"content-type": kind}})
        return [{"method": self.method, "url": self.url()} | body for body in bodies or [{}]]


def operations(http):
    """By id, in the order of the page."""
    document = http.get("/openapi.json").json()
    tags = [tag["name"] for tag in document["tags"]]
    found = [
        Operation(method.upper(), path, spec)
        for path, methods in document["paths"].items()
        for method, spec in methods.items()
    ]
    found.sort(key=lambda operation: tags.index(operation.spec["tags"][0]))
    return {operation.spec["operationId"]: operation for operation in found}
