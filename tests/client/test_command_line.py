import base64
import json
import os
import pty
import re
import subprocess

import polars as pl
import pytest

from gaintree.cli import main
from tests.support.needs import EXAMPLES
from tests.support.processes import GAINTREE

TENNIS = EXAMPLES / "tennis.csv"
SUNNY = ("outlook=sunny", "humidity=high", "wind=weak")


def test_from_training_to_a_scored_file(server, tmp_path):
    def output(*arguments, **options):
        run = server.run(*arguments, **options)
        assert run.returncode == 0, run.stderr
        return run.stdout

    shown = output("train", TENNIS)
    assert "outlook = overcast: yes (4)" in shown and "Accuracy 78.6%" in shown
    model = json.loads(
        output("train", TENNIS, "--ignore", "temperature", "--no-evaluate", "--json")
    )
    assert (len(model["features"]), model["evaluation"]) == (3, None)
    assert (
        output("alias", "cli", model["id"]) == output("alias", "cli") == f"cli -> {model['id']}\n"
    )
    assert model["id"] in output("show", "cli") and "cli" in output("models", "--limit", "1")
    assert output("predict", "cli", *SUNNY) == "no\n"
    assert (
        "because"
        in json.loads(output("predict", "cli", *SUNNY, "--explain", "--json"))[0]["reason"]
    )
    assert (
        output("predict", "cli", "-", input=TENNIS.read_text())
        .splitlines()[1]
        .endswith("no,1.0,0.0")
    )
    output("predict", "cli", TENNIS, "-o", tmp_path / "scored.parquet")
    assert pl.read_parquet(tmp_path / "scored.parquet").height == 14
    european = TENNIS.read_text().replace(",", ";")
    kept = output("predict", "cli", "-", "--keep-dialect", input=european)
    assert kept.startswith("\ufeffoutlook;") and kept.splitlines()[1].endswith("no;1,0;0,0")
    assert "Accuracy 100.0%" in output("evaluate", "cli", TENNIS)
    assert 'FROM "days"' in output("export", "cli", "--format", "sql", "--table", "days")
    assert "AS leaf" in output("export", "cli", "--format", "sql", "--probabilities")
    output("export", "cli", "--format", "onnx", "--output", tmp_path / "model.onnx")
    wrapped = json.loads(output("export", "cli", "--format", "onnx", "--json"))
    assert base64.b64decode(wrapped["base64"]) == (tmp_path / "model.onnx").read_bytes()
    output("alias", "cli", "--delete")
    output("delete", model["id"])


def test_show_prints_the_gains_at_any_node(server):
    model = json.loads(server.run("train", TENNIS, "--json").stdout)["id"]
    root, sunny = (server.run("show", model, "--node", node).stdout for node in "03")
    assert re.search(r"outlook \*\s+0\.247", root) and re.search(r"wind\s+0\.048", root)
    assert re.search(r"humidity \*\s+0\.971", sunny) and "outlook = sunny" in sunny


def test_retrying_renaming_promoting_and_rolling_back(server, capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--url", server.url]) == status
        return capsys.readouterr()

    train = ("train", TENNIS, "-a", "id3", "--no-evaluate", "--json", "--idempotency-key")
    old, again, new = (json.loads(run(*train, key).out)["id"] for key in ("one", "one", "two"))
    assert old == again != new
    run("rename", new, "from the shell")
    assert [line[:24] for line in run("models", "--search", "Shell").out.splitlines()[1:]] == [new]
    run("alias", "shell", old)
    assert "not what If-Match" in run("alias", "shell", new, "--if-match", new, status=1).err
    assert run("alias", "shell", new, "--if-match", old).out == f"shell -> {new} (was {old})\n"
    assert run("predict", "shell", *SUNNY) == ("no\n", f"Answered by the model {new}.\n")
    run("alias", "shell", "--rollback", "--if-match", old, status=1)
    assert run("alias", "shell", "--rollback").out == f"shell -> {old} (was {new})\n"
    history = run("alias", "shell", "--history").out.splitlines()[1:]
    assert [line.split()[2] for line in history] == [old, new, old]
    run("alias", "shell", "--delete")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("train", TENNIS, "--target", "ply"), "'play'"),
        (("train", "absent.csv"), "absent.csv"),
        (("show", "nothing"), "no model"),
        (("models", "--key", "wrong"), "not valid"),
    ],
)
def test_a_failure_is_one_line_and_a_non_zero_exit(server, arguments, named):
    run = server.run(*arguments)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
    assert named in run.stderr


def test_a_terminal_gets_a_progress_bar(server):
    screen, terminal = pty.openpty()
    command = [*GAINTREE, "train", TENNIS, "--url", server.url]
    subprocess.run(
        command,
        env=server.env | {"TERM": "xterm"},
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        check=True,
    )
    drawn = os.read(screen, 100_000).decode()
    os.close(terminal)
    os.close(screen)
    assert "100%" in drawn


def test_a_database_that_cannot_be_opened_is_named_without_its_password(server):
    env = server.env | {
        "GAINTREE_DATABASE_URL": f"postgresql://me:hunter2@127.0.0.1:{server.port}/x"
    }
    run = subprocess.run([*GAINTREE, "keys", "list"], env=env, capture_output=True, text=True)
    assert run.returncode == 1
    assert "cannot be opened" in run.stderr and "hunter2" not in run.stderr
