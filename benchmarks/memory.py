"""Memory: what training claims of GAINTREE_MEMORY_BYTES, and what it takes."""

import multiprocessing
import os
import sqlite3
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.support.measuring import heading, megabytes, row
from benchmarks.support.tables import as_csv, table
from gaintree.exports.document import as_json
from gaintree.library.training import train
from gaintree.library.uploads import Upload
from gaintree.server.services.capacity import Capacity
from tests.support.models import fit, limits

TABLES = {
    "3,000 × 10, 2 classes": {"rows": 3000, "numbers": 8, "words": 2},
    "15,000 × 6, 20 classes": {"rows": 15_000, "numbers": 6, "classes": 20},
    "8,000 × 6, 200 classes": {"rows": 8000, "numbers": 6, "classes": 200},
    "2,000 × 600, 2 classes": {"rows": 2000, "numbers": 600},
    "60,000 × 6, a number": {"rows": 60_000, "numbers": 6, "classes": 0},
    "200,000 × 12, 2 classes": {"rows": 200_000, "numbers": 10, "words": 2},
}
ALGORITHMS = ("auto", "cart", "c45", "forest", "boosting")


def claimed_and_taken(path, warm_up, options):
    """Megabytes, from the upload to the stored document. It needs a fresh process."""
    fit(warm_up, **options)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    idle = megabytes(os.getpid(), "VmRSS")
    capacity = Capacity(max_fits=1, memory=1)
    with capacity.claim() as claim, closing(sqlite3.connect(path.with_suffix(".db"))) as database:
        upload = Upload(path.read_bytes(), [options])
        claim.for_upload(len(upload.data))
        model = train(upload, limits(), claim.for_table, claim.progress, claim.for_bytes)
        database.execute("CREATE TABLE IF NOT EXISTS models (document TEXT)")
        database.execute("INSERT INTO models VALUES (?)", [as_json(model)])
        return capacity.held / 1e6, megabytes(os.getpid(), "VmHWM") - idle


def measured(path, shape, algorithm):
    if algorithm == "c45" and shape.get("classes") == 0:
        return ""
    warm_up = as_csv(table(100, 6, classes=min(3, shape.get("classes", 2))))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        work = pool.submit(claimed_and_taken, path, warm_up, {"algorithm": algorithm})
        claimed, taken = work.result()
    return f"{claimed:.0f} / {taken:.0f} (**{claimed / taken:.1f}×**)"


def run():
    heading("Claimed / taken, MB", *(f"`{algorithm}`" for algorithm in ALGORITHMS))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, shape in TABLES.items():
            path.write_bytes(as_csv(table(**shape)))
            row(name, *(measured(path, shape, algorithm) for algorithm in ALGORITHMS))
