import subprocess
import sys

from tests.support.processes import environment

# In a fresh process, since this one has run other tests.
SCRIPT = """
import sys
from numba.core.dispatcher import Dispatcher
from gaintree.library.warming import warm_kernels
from tests.support.models import fit, mixed_rows, nodes, predictions, to_csv

def compiled():
    modules = [m for name, m in sys.modules.items() if name.startswith("gaintree.domain.kernels.")]
    kernels = [k for m in modules for k in vars(m).values() if isinstance(k, Dispatcher)]
    return {k.__name__: len(k.signatures) for k in kernels if k.stats.cache_path}

warm_kernels()
assert set(compiled().values()) == {1}, compiled()
for algorithm, classes in zip("id3 c45 cart cart auto auto".split(), (3, 2, 3, 0, 3, 0)):
    for size in (2, 400, 25_000):
        rows = mixed_rows(size, 0, 0.02, classes)
        model = fit(to_csv(rows), algorithm=algorithm, evaluate=size < 1000)
        predictions(model, [[None] * 6, rows[1][:-1]], explain=True), model.as_summary()
        size < 1000 and nodes(model)
assert set(compiled().values()) == {1}, compiled()
"""


def test_warming_reaches_every_kernel_and_no_request_compiles_another_signature():
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment(), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-3000:]
