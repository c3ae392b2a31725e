"""The manual is run and checked like code."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gaintree.library.options import PredictOptions, TrainOptions
from gaintree.server.settings import Settings
from tests.support.needs import EXAMPLES, ROOT, program

README = (ROOT / "README.md").read_text()


def blocks(language, page=README):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.fixture
def output(server, tmp_path):
    """Runs a script as a reader would, in a clone and beside a server."""
    (tmp_path / "examples").symlink_to(EXAMPLES)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = server.env | {"PATH": path, "GAINTREE_URL": server.url}

    def run(*command, script):
        script = script.replace("localhost:8000", f"localhost:{server.port}")
        done = subprocess.run(
            [*command, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_way_to_a_decision_runs_as_written(output, tmp_path):
    page = (ROOT / "docs/decisions.md").read_text()
    printed = output("sh", "-e", script="".join(blocks("sh", page)))
    assert [shown for shown in blocks("text", page) if shown.strip() not in printed] == []
    with (tmp_path / "flagged.csv").open() as scored:
        rows = list(csv.DictReader(scored))
    flagged = [row["prediction"] == "yes" for row in rows]
    assert any(flagged) and flagged == [float(row["probability_yes"]) >= 0.2 for row in rows]


def test_the_readmes_examples_run_as_written(output):
    program("curl")
    by_curl, by_command = (output("sh", "-e", script=script) for script in blocks("sh"))
    reason, tree = blocks("text")[0].split("\n\n")
    assert reason in by_curl and tree in by_curl and tree in by_command
    assert output(sys.executable, script=blocks("python")[0]) == "yes {'no': 0.0, 'yes': 1.0}\n"
    assert "IF outlook = overcast THEN" in output(sys.executable, script=blocks("python")[1])


def test_every_setting_and_option_is_documented():
    operations, api = ((ROOT / f"docs/{name}.md").read_text() for name in ("operations", "api"))
    documented = set(re.findall(r"`GAINTREE_(\w+)`", operations))
    assert documented == {name.upper() for name in Settings.model_fields}
    options = TrainOptions.model_fields | PredictOptions.model_fields
    assert [name for name in options if f"`{name}`" not in api] == []


def test_every_link_leads_to_a_file():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
