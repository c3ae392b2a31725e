import subprocess

from tests.support.processes import GAINTREE, environment


def test_the_command_prints_to_a_pipe_in_code_page_1252(server, tmp_path):
    table = tmp_path / "days.csv"
    table.write_text("天气,y\n" + "晴,oui\né,non\n" * 30, "utf-8")
    settings = environment(url=server.url) | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([*GAINTREE, "train", table], env=settings, capture_output=True)
    assert run.returncode == 0, run.stderr
    shown = run.stdout.decode("cp1252")
    assert "\\u5929\\u6c14" in shown and "é" in shown and "Model " in shown
    assert "\\u2192" not in shown
