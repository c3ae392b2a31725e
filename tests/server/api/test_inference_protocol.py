import numpy as np
import pytest

from tests.server.api.test_models import trained
from tests.support.models import mixed_rows, to_csv

HEADER, *ROWS = mixed_rows(40, 1, 0.1)


@pytest.fixture(params=[3, 0], ids=["classes", "regression"])
def served(api, request):
    """A model's id, and what /predict says of the rows."""
    model = trained(api, to_csv(mixed_rows(300, classes=request.param)), evaluate=False)
    reply = api.post(f"{model}/predict", json={"rows": [row[:-1] for row in ROWS]}).json()
    return reply["model_id"], reply["predictions"]


def test_tritonclient_with_its_defaults_gets_the_answers_of_predict(api, served):
    import tritonclient.http as triton

    name, expected = served
    with triton.InferenceServerClient(api.base_url.netloc.decode()) as client:
        assert client.is_server_live() and client.is_server_ready() and client.is_model_ready(name)
        assert not client.is_model_ready("nothing")
        assert client.get_server_metadata()["name"] == "gaintree"
        inputs = []
        for described in client.get_model_metadata(name)["inputs"]:
            cells = [row[HEADER.index(described["name"])] for row in ROWS]
            if described["datatype"] == "FP64":
                kind, array = "FP64", np.array(cells, float)
            else:
                kind, array = (
                    "BYTES",
                    np.array(["" if c is None else str(c) for c in cells], object),
                )
            inputs.append(triton.InferInput(described["name"], [len(ROWS), 1], kind))
            inputs[-1].set_data_from_numpy(array.reshape(-1, 1))
        result = client.infer(name, inputs, request_id="42")
        with pytest.raises(triton.InferenceServerException, match="is absent"):
            client.infer(name, inputs[1:])
    assert result.get_response()["id"] == "42"
    assert result.as_numpy("prediction").ravel().tolist() == [p["value"] for p in expected]
    if "probabilities" in expected[0]:
        assert result.as_numpy("probabilities").tolist() == [
            list(p["probabilities"].values()) for p in expected
        ]


def test_a_body_in_the_shape_of_mlservers_pandas_codec(api, served):
    name, expected = served
    kinds = ["FP64", "INT64", "BYTES", "BYTES", "BOOL", "BYTES"]
    inputs = [
        {
            "name": column,
            "shape": [len(ROWS), 1],
            "datatype": kind,
            "parameters": {"content_type": "str"},
            "data": [row[at] for row in ROWS],
        }
        for at, (column, kind) in enumerate(zip(HEADER, kinds, strict=False))
    ]
    body = {
        "parameters": {"content_type": "pd"},
        "inputs": inputs,
        "outputs": [{"name": "prediction"}],
    }
    (output,) = api.post(f"/v2/models/{name}/infer", json=body).json()["outputs"]
    assert output["data"] == [p["value"] for p in expected]


def test_one_binary_matrix_is_read_in_the_tables_order(api):
    name = trained(api, b"a,b,y\n0.05,1,p\n0.15,1,n\n0.05,2,p\n").removeprefix("/models/")
    header = b'{"inputs":[{"name":"x","shape":[2,2],"datatype":"FP32",'
    header += b'"parameters":{"binary_data_size":16}}]}'
    body = header + np.array([0.1, 1, 0.11, 1], "<f4").tobytes()
    length = {"inference-header-content-length": str(len(header))}
    reply = api.post(f"/v2/models/{name}/versions/1/infer", content=body, headers=length)
    assert reply.json()["outputs"][0]["data"] == ["p", "n"]
    short = api.post(f"/v2/models/{name}/infer", content=body[:-1], headers=length)
    assert (short.status_code, list(short.json())) == (400, ["error"])
