import gzip
import json
import math
from contextlib import suppress
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaintree.errors import InvalidInputError
from gaintree.server.api.inference.tensors import Datatype, parse_request
from tests.server.api.test_models import trained
from tests.support.models import limits, mixed_rows, to_csv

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
    values = result.as_numpy("prediction").ravel().tolist()  # by default it asks for binary
    assert [v.decode() if isinstance(v, bytes) else v for v in values] == [
        p["value"] for p in expected
    ]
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


@pytest.mark.parametrize("compression", [None, "gzip", "deflate"])
@pytest.mark.parametrize("is_binary", [True, False])
def test_tritonclient_may_compress_send_nan_and_ask_for_each_output_in_either_form(
    server, compression, is_binary
):
    import tritonclient.http as triton

    model = trained(server.http, "x,y\n1,süß\n2,süß\n8,NaN?\n".encode(), algorithm="id3")
    rows = {"rows": [[1.5], [9], [None]]}
    expected = server.http.post(f"{model}/predict", json=rows).json()["predictions"]
    tensor = triton.InferInput("x", [3, 1], "FP64")
    tensor.set_data_from_numpy(np.array(rows["rows"], float), binary_data=is_binary)
    outputs = [
        triton.InferRequestedOutput("probabilities", binary_data=True),
        triton.InferRequestedOutput("prediction", binary_data=is_binary),
    ]
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        result = client.infer(
            model.removeprefix("/models/"),
            [tensor],
            outputs=outputs,
            request_id='a "NaN"',
            request_compression_algorithm=compression,
        )
    assert result.get_response()["id"] == 'a "NaN"'
    assert ["data" in output for output in result.get_response()["outputs"]] == [
        False,
        not is_binary,
    ]
    assert result.as_numpy("prediction").ravel().tolist() == [
        p["value"].encode() if is_binary else p["value"] for p in expected
    ]
    assert result.as_numpy("probabilities").tolist() == [
        list(p["probabilities"].values()) for p in expected
    ]


@pytest.mark.parametrize("ignore", [["a"], ["a", "c"]])
def test_a_matrix_may_hold_the_metadatas_inputs_or_every_column(server, ignore):
    model = trained(server.http, b"a,b,c,y\n5,0.5,1,p\n5,1.5,2,n\n6,0.5,2,p\n", ignore=ignore)
    inputs = [tensor["name"] for tensor in server.http.get(f"/v2{model}").json()["inputs"]]
    assert inputs == [name for name in "abc" if name not in ignore]
    for names in (inputs, "abc"):
        data = [[row[name] for name in names] for row in ({"a": 9, "b": b, "c": 2} for b in (0, 2))]
        matrix = {"name": "input-0", "shape": [2, len(names)], "datatype": "FP64", "data": data}
        reply = server.http.post(f"/v2{model}/infer", json={"inputs": [matrix]})
        assert reply.json()["outputs"][0]["data"] == ["p", "n"]


def test_millions_of_tiny_rows_in_a_small_compressed_body_are_refused(server):
    rows = b"[]," * 20_000_000
    body = b'{"inputs":[{"name":"x","shape":[0],"datatype":"FP64","data":[%s[]]}]}' % rows
    path, headers = f"/v2{trained(server.http)}/infer", {"content-encoding": "gzip"}
    assert (
        server.http.post(path, content=gzip.compress(body, 1), headers=headers).status_code == 413
    )


CELLS = st.sampled_from([None, True, 1, 2**70, 0.5, math.nan, math.inf, "NaN", [], [1, [2]], {}])
TENSORS = st.fixed_dictionaries(
    {
        "name": st.just("x"),
        "shape": st.lists(st.integers(0, 2), max_size=2),
        "datatype": st.sampled_from(get_args(Datatype)),
    },
    optional={
        "data": st.lists(CELLS, max_size=4),
        "parameters": st.fixed_dictionaries({"binary_data_size": st.integers(-1, 8) | CELLS}),
    },
)


@settings(max_examples=200)
@given(st.lists(TENSORS, min_size=1, max_size=2), st.binary(max_size=16))
def test_any_tensors_are_read_in_their_shape_or_refused(tensors, binary):
    text = json.dumps({"inputs": tensors}).encode()
    with suppress(InvalidInputError):
        _, columns = parse_request(text + binary, str(len(text)), limits())
        assert list(map(len, columns)) == [math.prod(tensor["shape"]) for tensor in tensors]


@pytest.mark.parametrize("odd", [0.25, 2, None, "0.25", True, "much"])
def test_a_long_list_of_floats_means_what_its_rows_do(server, odd):
    model = trained(server.http, b"x,y\n0.1,a\n0.3,a\n0.7,b\n0.9,b\n", algorithm="cart")
    cells = [*np.random.default_rng(0).random(999).tolist(), odd]
    by_rows = server.http.post(f"{model}/predict", json={"rows": [{"x": x} for x in cells]})
    tensor = {"name": "x", "shape": [1000], "datatype": "FP64", "data": cells}
    reply = server.http.post(f"/v2{model}/infer", json={"inputs": [tensor]})
    assert reply.is_success == by_rows.is_success == (odd not in (True, "much"))
    if reply.is_success:
        expected = [answer["value"] for answer in by_rows.json()["predictions"]]
        assert reply.json()["outputs"][0]["data"] == expected
