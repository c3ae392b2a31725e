"""The manual is run and checked like code."""

import os
import re
import subprocess
import sys
from pathlib import Path

from gaintree.library.options import PredictOptions, TrainOptions
from gaintree.server.settings import Settings
from tests.support.needs import EXAMPLES, ROOT, program

README = (ROOT / "README.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_readmes_examples_run_as_written(server, tmp_path):
    program("curl")
    (tmp_path / "examples").symlink_to(EXAMPLES)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = server.env | {"PATH": path, "GAINTREE_URL": server.url}

    def output(*command, script):
        script = script.replace("localhost:8000", f"localhost:{server.port}")
        run = subprocess.run(
            [*command, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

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
