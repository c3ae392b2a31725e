"""Trains, predicts and exports with openapi-python-client's package, and prints what came back."""

import importlib
import io
import json
import pkgutil
import sys

import generated
from generated import Client, models
from generated.api.models import export_model, get_model, train
from generated.api.predictions import predict
from generated.types import File

modules = [each.name for each in pkgutil.walk_packages(generated.__path__, "generated.")]
for module in modules:
    importlib.import_module(module)

url, table = sys.argv[1:]
client = Client(url, httpx_args={"trust_env": False}, raise_on_unexpected_status=True)
client = client.with_headers({"Accept": "application/json"})  # or a file would come back as CSV

form = models.TrainFilesBody(File(io.BytesIO(table.encode()), "tennis.csv"))
model = train.sync(client=client, body=form, algorithm=models.TrainAlgorithm.C45)
day = {"outlook": "sunny", "humidity": "high", "wind": "weak"}
rows = models.PredictJsonBody.from_dict({"rows": [day]})
(answer,) = predict.sync(model.id, client=client, body=rows, explain=True).predictions
scored = predict.sync(model.id, client=client, body=File(io.BytesIO(table.encode())))

outcome = {
    "id": model.id,
    "algorithm": model.algorithm,
    "answer": answer.value,
    "steps": [step.condition.feature for step in answer.path],
    "scored": [prediction.value for prediction in scored.predictions],
    "rules": export_model.sync(model.id, client=client, format_=models.ExportModelFormat.RULES),
    "refusal": get_model.sync("absent", client=client).status,
    "operations": [name.rpartition(".")[2] for name in modules if name.count(".") == 3],
}
print(json.dumps(outcome))
